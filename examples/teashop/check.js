import { total } from "./total.js";

const cents = total([420, 420, 420]);
console.log(cents === 1361 ? "ok" : `FAIL three teas with tax: expected 1361, got ${cents}`);
process.exitCode = cents === 1361 ? 0 : 1;
