// node check.mjs DASHBOARD.json...: has TypeScript check dashboards against @grafana/schema.
import {readFileSync, writeFileSync} from "node:fs";
import ts from "typescript";

const PANELS = "@grafana/schema/dist/esm/raw/composable";
const PRELUDE = `
import type {AnnotationQuery, Dashboard} from "@grafana/schema";
import type * as stat from "${PANELS}/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as table from "${PANELS}/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as timeseries from "${PANELS}/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

// JSON holds an enum as its value.
type Json<T> = T extends string ? \`\${T}\` : T extends object ? {[K in keyof T]: Json<T[K]>} : T;
// The Prometheus data source's own members, which the schema leaves to it.
type Annotation = AnnotationQuery & {expr: string, titleFormat: string, useValueForTime: boolean};
type Checked = Json<Omit<Dashboard, "annotations"> & {annotations?: {list: Annotation[]}}>;
type Options = {stat: stat.Options, table: table.Options, timeseries: timeseries.Options};
type Custom = {stat: never, table: table.FieldConfig, timeseries: timeseries.FieldConfig};
`;

// Object literals, as TypeScript finds unknown members in those alone.
function* declarations(dashboard) {
  yield ["Checked", dashboard];
  for (const {type, options, fieldConfig: {defaults, overrides}} of dashboard.panels) {
    const custom = `Json<Partial<Custom["${type}"]>>`;
    yield [`Json<Partial<Options["${type}"]>>`, options ?? {}];
    if (defaults.custom) yield [custom, defaults.custom];
    for (const {id, value} of overrides.flatMap((override) => override.properties)) {
      if (id.startsWith("custom.")) yield [custom, {[id.slice("custom.".length)]: value}];
    }
  }
}

const lines = process.argv.slice(2)
  .flatMap((path) => [...declarations(JSON.parse(readFileSync(path, "utf8")))])
  .map(([type, value], i) => `export const value${i}: ${type} = ${JSON.stringify(value)};`);
writeFileSync("dashboards.ts", PRELUDE + lines.join("\n"));

const program = ts.createProgram(["dashboards.ts"], {
  strict: true, skipLibCheck: true, types: [], lib: ["lib.es2020.d.ts"],
  moduleResolution: ts.ModuleResolutionKind.Node10});
const problems = ts.getPreEmitDiagnostics(program);
for (const {messageText} of problems) {
  console.log(ts.flattenDiagnosticMessageText(messageText, "\n"));
}
process.exitCode = problems.length > 0 ? 1 : 0;
