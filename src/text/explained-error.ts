/** A failure whose message is written for the user: it names the cause and the next step, and needs no stack. */
export class ExplainedError extends Error {}
