import type { z } from 'zod'

/** An IPC request definition: the schema that validates its input in the main process, and its response type. */
export interface RequestDefinition<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input
  /** Phantom field for the response type. Never set at runtime. */
  output?: Output
}

export function defineRequest<Input extends z.ZodType>(
  input: Input,
): { withResponse<Output>(): RequestDefinition<Input, Output> } {
  return { withResponse: () => ({ input }) }
}

type ResponseType<Definition extends RequestDefinition> =
  Definition extends RequestDefinition<z.ZodType, infer Output> ? Output : never

/** The main process's handler for each request in `Table`. */
export type RequestHandlers<Table extends Record<string, RequestDefinition>> = {
  [Name in keyof Table]: (
    input: z.output<Table[Name]['input']>,
  ) => ResponseType<Table[Name]> | Promise<ResponseType<Table[Name]>>
}

/** The renderer's typed function for sending any request in `Table`. */
export type RequestInvoker<Table extends Record<string, RequestDefinition>> = <Name extends keyof Table>(
  name: Name,
  ...input: undefined extends z.input<Table[Name]['input']>
    ? [input?: z.input<Table[Name]['input']>]
    : [input: z.input<Table[Name]['input']>]
) => Promise<ResponseType<Table[Name]>>
