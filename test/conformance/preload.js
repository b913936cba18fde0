// Loaded into the suite, which runs on Electron's Node.
import { Server } from 'node:net';

// Otherwise its argument parser takes it for a packaged app, and its own path for a command.
process.defaultApp = true;

// It would listen on every interface. It also reads its port at once, and listen() with a host binds a tick later.
Server.prototype.listen = function (_port, onListening) {
  if (onListening) this.once('listening', onListening);
  this['_listen2']('127.0.0.1', 0, 4);
  return this;
};
