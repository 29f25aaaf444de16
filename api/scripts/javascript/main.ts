// A worker process for JavaScript.
import { Socket } from "node:net";
import { type Call, frameOf, messagesFrom } from "../protocol.ts";
import { openSandbox, type Sandbox } from "./sandbox.ts";

// Ctrl-C reaches every process of the terminal. The server ends this one, or its pipe does.
process.on("SIGINT", () => {});

const pipe = new Socket({ fd: 3 });
let sandbox: Sandbox | undefined;
pipe.write(frameOf({ header: {}, columns: [] }));
for await (const call of messagesFrom<Call>(pipe)) {
  sandbox ??= await openSandbox(call.header.limits.memoryBytes);
  pipe.write(frameOf(sandbox.run(call)));
}
