/** Preloaded into Portkey to bind it to 127.0.0.1. It has no host option and would listen on all interfaces. */
import { Server } from 'node:net'

const callOriginalListen: (this: Server, options: object, onListening?: () => void) => Server = Server.prototype.listen

Server.prototype.listen = function (this: Server, ...args: unknown[]): Server {
  const onListening = args.find((arg) => typeof arg === 'function') as (() => void) | undefined
  return callOriginalListen.call(this, { port: Number(args[0]), host: '127.0.0.1' }, onListening)
}
