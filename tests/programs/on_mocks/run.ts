// Usage: run.js PROGRAM OUTPUTS
//
// Runs a Node.js program on Pulumi's mocks, and prints the inputs of each resource that it registers.
// OUTPUTS is JSON that gives, for a type, the outputs that its resources have besides their inputs.

import * as pulumi from "@pulumi/pulumi";

const outputs: Record<string, object> = JSON.parse(process.argv[3]);
const registered: Record<string, object> = {};

const mocks: pulumi.runtime.Mocks = {
    newResource({ type, name, inputs }) {
        const kind = type.slice(type.lastIndexOf(":") + 1);
        const id = `${kind}/${name}`;
        registered[id] = inputs;
        return { id, state: { ...inputs, ...outputs[kind] } };
    },
    call({ token }) {
        throw new Error(`${token} has no mock`);
    },
};

pulumi.runtime.setMocks(mocks).then(() => require(process.argv[2]));
process.once("beforeExit", () => console.log(JSON.stringify(registered)));
