// Gives a tool of your own a label, where it would otherwise show as Deploy(…).
import { registerPresenter, renderTranscript } from "toolreel";

registerPresenter("Deploy", { label: (input) => `${input.service} to ${input.target}` });

const input = { service: "shop", target: "staging" };
console.log(
  renderTranscript([
    { kind: "tool_call", id: "1", index: 0, turn: 1, name: "Deploy", input, status: "ok", result: "Live" },
  ]),
);
