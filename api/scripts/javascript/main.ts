// A worker process for JavaScript.
import { Socket } from "node:net";
import { type Call, frameOf, messagesFrom } from "../protocol.ts";
import { openSandbox, type Sandbox } from "./sandbox.ts";

// Ctrl-C and a service manager's stop reach every process of the server. The server ends this one, or its pipe does.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});

const pipe = new Socket({ fd: 3 });
let sandbox: Sandbox | undefined;
pipe.write(frameOf({ header: {}, columns: [] }));
for await (const call of messagesFrom<Call>(pipe)) {
  sandbox ??= await openSandbox(call.header.limits.memoryBytes);
  pipe.write(frameOf(sandbox.run(call)));
}
