import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import packageJson from '../../package.json' with { type: 'json' };
import type { ReportDocument, ReportFinding } from '../../shared/reports.ts';

function resultOf({ id, rule, level, message, variable, where, file, line, known }: ReportFinding): object {
  const physicalLocation =
    file && isAbsolute(file)
      ? { artifactLocation: { uri: pathToFileURL(file).href }, region: line ? { startLine: line } : undefined }
      : undefined;
  return {
    ruleId: rule,
    level,
    // Brackets would be read as links, and braces as placeholders.
    message: { text: message.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&') },
    locations: [
      {
        physicalLocation,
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
    invocations: [{ executionSuccessful: !report.incomplete }],
    results: report.findings.map(resultOf),
    properties: { report: report.data },
  };
  return JSON.stringify(
    { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] },
    null,
    2,
  );
}
