/** Tells `run` which API the server at `OPENAI_BASE_URL` has. The proxy sets it, as its own address hides the host. */
export const OPENAI_API_VARIABLE = "TOOLREEL_OPENAI_API";

/** With its regional hosts, such as `eu.api.openai.com`. */
export function isOpenaiHost(url: string): boolean {
  return URL.canParse(url) && /(^|\.)api\.openai\.com$/.test(new URL(url).hostname);
}
