import { TABLE_NAMES, TABLES_VERSION } from "../../../sessions/tables/columns.js";
import { openDestination } from "../../../share/tables/open-destination.js";
import { filesOf, requireTables } from "../../../share/tables/snapshot.js";
import { trinoStatements } from "../../../share/tables/trino.js";
import { jsonLine } from "../../../text/json.js";
import { Output } from "../output.js";
import type { SqlFlags } from "./flags.js";

const HEADING = `-- The tables of toolreel, version ${TABLES_VERSION}. Run this in a Hive catalog: trino --catalog hive --file FILE
-- Run it again each month, and when a table gets its first rows.
`;

export async function printSchema(from: string, { json }: SqlFlags): Promise<void> {
  const destination = await openDestination(from);
  const files = await Promise.all(TABLE_NAMES.map((table) => filesOf(destination, table)));
  const present = TABLE_NAMES.filter((_, at) => files[at]?.length);
  if (present.length === 0) await requireTables(destination);
  const output = new Output();
  if (!json) output.write(HEADING);
  for (const statement of trinoStatements(destination, present))
    output.write(json ? jsonLine({ statement }) : `\n${statement};\n`);
  output.flush();
}
