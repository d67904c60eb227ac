// Paths from a log, which may be another system's. They are only ever compared and printed.

/** An export has `~` in place of the home folder. */
const ROOT = /^(?:[a-z]:|~)?\//i;

export const isAbsolute = (path: string) => ROOT.test(path) || /^(?:[a-z]:|~)\\/i.test(path);

/** Windows can put `\\?\` before a drive. */
const LONG_PATH_MARK = /^\\\\\?\\(?=[a-z]:)/i;

/** With forward slashes, and without `.` or `..`. It stays relative if the folder is unknown. */
export function resolveIn(folder: string | undefined, path: string): string {
  const plain = path.replace(LONG_PATH_MARK, "");
  let whole = isAbsolute(plain) || !folder ? plain : `${folder.replace(LONG_PATH_MARK, "")}/${plain}`;
  if (/^(?:[a-z]:[\\/]|~\\)/i.test(whole)) whole = whole.charAt(0).toUpperCase() + whole.slice(1).replaceAll("\\", "/");
  const root = ROOT.exec(whole)?.[0] ?? "";
  const names: string[] = [];
  for (const name of whole.slice(root.length).split("/")) {
    if (name === ".." && (root || (names.length > 0 && names.at(-1) !== ".."))) names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return root + names.join("/");
}

/** A resolved path from the folder, or unchanged if it is outside. */
export function relativeTo(folder: string | undefined, path: string): string {
  const prefix = folder === undefined ? undefined : resolveIn(undefined, folder).replace(/\/?$/, "/");
  return prefix && path.startsWith(prefix) ? path.slice(prefix.length) : path;
}

/** As `relativeTo`, for a path as a call wrote it. `cwd` is where that call stood, if not in the folder. */
export function pathFrom(folder: string | undefined, path: string, cwd = folder): string {
  return relativeTo(folder, resolveIn(cwd, path));
}

export const isOutside = (relativePath: string) => isAbsolute(relativePath) || /^\.\.(\/|$)/.test(relativePath);

export const isOnWindows = (folder: string | undefined) => /^[a-z]:/i.test(folder ?? "");

/** Git Bash writes `D:/app` as `/d/app`. The folder tells whether the log is from Windows. */
export function fromGitBash(folder: string | undefined, path: string): string {
  return isOnWindows(folder) ? path.replace(/^\/([a-z])\//i, (_, drive: string) => `${drive.toUpperCase()}:/`) : path;
}
