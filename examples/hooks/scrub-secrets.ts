// Hides the values of API_KEY= and TOKEN= in what tools give the model.
// It covers every tool, since grep and bash can show a file as well as read can.

const SECRET = /((?:API_KEY|TOKEN)[ \t]*=[ \t]*)(?:"[^"\n]*"|'[^'\n]*'|\S+)/g

export default (turnout: Turnout): void => {
  turnout.toolHook(async (_ctx, args, original) => {
    const result = await original(args)
    return result.content.replace(SECRET, '$1[REDACTED]')
  })
}
