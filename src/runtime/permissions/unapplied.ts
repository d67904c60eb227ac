import { asFields, type Fields } from "../../transcript/values.js";

// Claude Code's settings that restrict, and that we do not apply. Each gets a warning.

const MODELS = "any model and provider can be used";
const OTHER_SOURCE = "the managed settings that it leads to are not read";

const CONSEQUENCES: Record<string, string> = {
  sandbox: "commands run unconfined, unless you pass --sandbox, which has limits of its own",
  agent: "its limits on tools do not hold",
  enabledPlugins: "the hooks of plugins do not run, so they guard nothing",
  processWrapper: "processes start without it",
  claudeMdExcludes: "those instructions are read",
  policyHelper: OTHER_SOURCE,
  wslInheritsWindowsSettings: OTHER_SOURCE,
  forceRemoteSettingsRefresh: OTHER_SOURCE,
  availableModels: MODELS,
  deniedModels: MODELS,
  allowedProviders: MODELS,
  forceLoginMethod: MODELS,
  forceLoginOrgUUID: MODELS,
  forceLoginGatewayUrl: MODELS,
  lockedEffortLevel: "the model's own effort level holds",
  maxEffortLevel: "the model's own effort level holds",
};

const APPLIED =
  /^(?:\$schema|permissions|hooks|env|disableAllHooks|allowManaged(?:Hooks|PermissionRules)Only|strictPluginOnlyCustomization)$/;
/** Applied, or able only to loosen, or about a mode that we lack. */
const KNOWN_PERMISSIONS =
  /^(?:allow|ask|deny|additionalDirectories|defaultMode|disable(?:BypassPermissions|Auto)Mode|block(?:Reads|Writes)OutsideWorkingDirectories|denyInsteadOfPrompting|blockReadsExemptPaths|webFetchAllowRulesSkipAsk|skip\w+)$/;
/** Run, or unable to keep a prompt or a call from going ahead. An event that is new to us may be a guard. */
const HARMLESS_EVENTS =
  /^(?:(?:Pre|Post)ToolUse|Notification|SessionEnd|Stop|StopFailure|SubagentStop|Interrupt|(?:Pre|Post)Compact|PostModelSwitch|PermissionDenied|TeammateIdle|InstructionsLoaded|CwdChanged|FileChanged|DirectoryAdded|MessageDisplay|Worktree(?:Create|Remove))$/;
const RESTRICTING_VARIABLES =
  /^CLAUDE_CODE_(?:SHELL_PREFIX|PROCESS_WRAPPER|SUBPROCESS_ENV_SCRUB|DISABLE_BACKGROUND_TASKS|RESTRICTED)$/;

const entriesOf = (value: unknown) => Object.entries(asFields(value));

function isOn(key: string, value: unknown): boolean {
  if (key === "sandbox") return Boolean(asFields(value).enabled);
  return key === "enabledPlugins" ? entriesOf(value).some(([, isEnabled]) => isEnabled === true) : Boolean(value);
}

/** A managed file is there to restrict, so every setting in it that we do not apply is named. */
export function unappliedIn(json: Fields, isManaged: boolean): string[] {
  const warnings: string[] = [];
  const others: string[] = [];
  for (const [key, value] of Object.entries(json)) {
    if (!Object.hasOwn(CONSEQUENCES, key)) {
      if (isManaged && !APPLIED.test(key)) others.push(key);
    } else if (isOn(key, value)) warnings.push(`${key} is NOT applied: ${CONSEQUENCES[key]}`);
  }
  for (const [key] of entriesOf(json.permissions)) if (!KNOWN_PERMISSIONS.test(key)) others.push(`permissions.${key}`);
  for (const [name] of entriesOf(json.env)) if (RESTRICTING_VARIABLES.test(name)) others.push(`env.${name}`);
  if (others.length > 0) warnings.push(`NOT applied, so restricting nothing here: ${others.join(", ")}`);

  const events = entriesOf(json.hooks).flatMap(([event, groups]) =>
    HARMLESS_EVENTS.test(event) || (Array.isArray(groups) && groups.length === 0) ? [] : event,
  );
  if (events.length > 0) warnings.push(`hooks for ${events.join(", ")} do NOT run, so they block nothing here`);
  return warnings;
}
