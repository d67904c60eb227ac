import type { OtlpSettings } from "./settings.js";
import { hashedId } from "./span.js";

type Address = Pick<OtlpSettings, "url" | "headers">;

const PART_OF_A_STORE =
  /(?:^|[^a-z])(?:project|experiment|dataset|tenant|org|workspace|namespace|space|stream|database)/i;
const CREDENTIAL = /key|token|secret|auth|pass|credential|cookie|signature/i;
const THIS_MACHINE = /^(?:127\.0\.0\.1|\[::1\])(?=:|$)/;

/**
 * Only a name that says so picks a part of a store. Any other may hold a credential, and if a new one made a new
 * place, everything would be counted twice. Spans skipped by mistake can still be sent, but none can be taken back.
 */
const picksPlace = (name: string) => PART_OF_A_STORE.test(name) && !CREDENTIAL.test(name);

const parametersOf = ({ url, headers }: Address) => [...Object.entries(headers), ...url.searchParams];

/** Names where spans end up: a collector, and the project or the like within it. */
export function placeOf(address: Address): string {
  const { host, pathname } = address.url;
  const parts = parametersOf(address).flatMap(([name, value]) => (picksPlace(name) ? `${name}=${value}` : []));
  return hashedId(JSON.stringify([host.replace(THIS_MACHINE, "localhost"), pathname, ...parts.sort()]), 16);
}

/** The values of all the other headers and query parameters. */
export function credentialsOf(address: Address): string[] {
  return parametersOf(address).flatMap(([name, value]) => (picksPlace(name) ? [] : value));
}
