import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import packageJson from '../../package.json' with { type: 'json' };
import type { ReportDocument, ReportFinding } from '../../shared/reports.ts';

/** Stands for a server that has no file here, such as one at a URL. */
const NO_FILE = 'mcp-server';

/** GitHub's code scanning refuses a whole report if one result lacks this. */
function physicalLocationOf({ file, line }: ReportFinding, source: string | undefined): object {
  const own = file && isAbsolute(file) ? file : undefined;
  const path = own ?? source;
  return {
    artifactLocation: { uri: path ? pathToFileURL(path).href : NO_FILE },
    region: { startLine: (own && line) || 1 },
  };
}

/** Brackets would be read as links, and braces as placeholders. */
function messageOf(text: string): object {
  return { text: text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

function resultOf(finding: ReportFinding, source: string | undefined): object {
  const { id, rule, level, message, variable, where, known } = finding;
  return {
    ruleId: rule,
    level,
    message: messageOf(message),
    locations: [
      {
        physicalLocation: physicalLocationOf(finding, source),
        logicalLocations: [
          variable ? { name: variable, kind: 'variable' } : { name: where ?? 'server', kind: 'module' },
        ],
      },
    ],
    partialFingerprints: { 'porthole/v1': id },
    baselineState: known === undefined ? undefined : known ? 'unchanged' : 'new',
  };
}

export function toSarif(report: ReportDocument): string {
  const rules = Object.entries(report.rules).map(([id, text]) => {
    const help = report.ruleHelp?.[id];
    return { id, shortDescription: { text }, help: help && { text: help.text }, helpUri: help?.uri };
  });
  const run = {
    tool: { driver: { name: 'Porthole', version: packageJson.version, rules } },
    invocations: [
      {
        executionSuccessful: !report.incomplete,
        toolExecutionNotifications: report.caveats?.map((text) => ({ level: 'warning', message: messageOf(text) })),
      },
    ],
    results: report.findings.map((finding) => resultOf(finding, report.source)),
    properties: { report: report.data },
  };
  return JSON.stringify(
    { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] },
    null,
    2,
  );
}
