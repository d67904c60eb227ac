import { entryOf } from "../../text/groups.js";
import { decideOn } from "../permissions/decide.js";
import { isWithin } from "../permissions/paths.js";
import { createPolicy, type Policy, type PolicyOptions } from "../permissions/policy.js";
import type { Decision, ListFolder, ResolvePath } from "../permissions/types.js";
import type { RecordedCall } from "./calls.js";

/** Recorded folders may be gone, or another machine's, so no link in them is looked up. */
export const AS_RECORDED: ResolvePath = (path) => path;

/** Nor is it known what a folder held. A name such as `a.ts` is taken for a file. */
const listFolder: ListFolder = (path) => (/[^/]\.[a-z]\w*$/i.test(path) ? "file" : undefined);
const RECORDED_DISK = { resolvePath: AS_RECORDED, listFolder };

const RECORDED_HOME = /^(?:\/[a-z])?\/(?:Users|home)\/[^/]+|^\/root(?=\/|$)/;

export interface Judged extends Decision {
  call: RecordedCall;
}

/** One set of rules, as it would hold in each recorded folder. */
export class Judge {
  readonly policy: Policy;
  private readonly byProject = new Map<string, Policy>();

  constructor(private readonly options: PolicyOptions) {
    this.policy = createPolicy(options);
  }

  readonly judge = (call: RecordedCall): Judged => ({
    call,
    ...decideOn(call.request, this.policyIn(call.project), RECORDED_DISK),
  });

  /** With further rules, which come before its own. */
  adding(allow: string[], ask: string[] = []): Judge {
    const { options } = this;
    return new Judge({
      ...options,
      allow: [...allow, ...(options.allow ?? [])],
      ask: [...ask, ...(options.ask ?? [])],
    });
  }

  /** Judges as if the allow rules at these positions were gone. */
  without(positions: readonly number[]): (call: RecordedCall) => Decision {
    const policies = new Map<string, Policy>();
    const reduced = ({ rules, ...policy }: Policy): Policy => ({
      ...policy,
      rules: { ...rules, allow: rules.allow.filter((_, at) => !positions.includes(at)) },
    });
    return ({ request, project }) => {
      const policy = entryOf(policies, project, () => reduced(this.policyIn(project)));
      return decideOn(request, policy, RECORDED_DISK);
    };
  }

  policyIn(project: string): Policy {
    return entryOf(this.byProject, project, () => this.movedTo(project));
  }

  private movedTo(cwd: string): Policy {
    const { options } = this;
    const { projectRoot: ownRoot, home: ownHome } = this.policy;
    const projectRoot = ownRoot !== ownHome && isWithin(ownRoot, cwd) ? ownRoot : cwd;
    const home = isWithin(ownHome, cwd) ? ownHome : (RECORDED_HOME.exec(cwd)?.[0] ?? ownHome);
    const lists = options.lists?.map((list) => (list.root === ownRoot ? { ...list, root: projectRoot } : list));
    return createPolicy({ ...options, cwd, home, projectRoot, lists });
  }
}
