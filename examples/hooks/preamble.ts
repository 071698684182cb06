// Gives every run a standing instruction and a lower temperature.

export default (turnout: Turnout): void => {
  turnout.runHook((_ctx, config, original) =>
    original({
      ...config,
      preamble_messages: [
        ...config.preamble_messages,
        { role: 'System', content: 'Lead with the answer, and say so when you are unsure.' },
      ],
      model_settings_overrides: { temperature: 0.2 },
    }),
  )
}
