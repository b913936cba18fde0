// A least environment as options for the official SDKs. Secrets come from the caller's own environment.
import type { Sdk } from '../../shared/audit.ts';
import { MASKED } from '../../shared/entries.ts';

/** Its texts are masked. */
export interface SnippetLaunch {
  command: string;
  args: string[];
  folder: string;
  /** Without a value, a variable is passed on from the caller's environment. */
  variables: { name: string; value?: string; isSecret: boolean }[];
}

const READ_VARIABLE: Record<Sdk, (quotedName: string) => string> = {
  csharp: (name) => `Environment.GetEnvironmentVariable(${name})`,
  typescript: (name) => `process.env[${name}]!`,
  python: (name) => `os.environ[${name}]`,
};

/** All three languages read a JSON string, once the characters that C# takes for line ends are escaped. */
function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[\u0085\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function variableForSecret(name: string): string {
  return name.replace(/\W+/g, '_').replace(/^_/, '').toUpperCase();
}

/** Text as an expression, which reads a variable wherever a secret was. */
function expression(masked: string, sdk: Sdk): string {
  const parts = masked.split(MASKED).flatMap((part, index) => {
    if (index % 2 === 1) return READ_VARIABLE[sdk](quote(variableForSecret(part)));
    return part === '' ? [] : quote(part);
  });
  return parts.join(' + ') || '""';
}

function snippet({ command, args, folder, variables }: SnippetLaunch, sdk: Sdk): string {
  const [program, cwd] = [expression(command, sdk), expression(folder, sdk)];
  const list = `[${args.map((argument) => expression(argument, sdk)).join(', ')}]`;
  const each = (line: (name: string, value: string) => string): string =>
    variables
      .map(({ name, value }) => line(quote(name), value === undefined ? READ_VARIABLE[sdk](quote(name)) : quote(value)))
      .join('');
  const secrets = new Set([
    ...variables.filter(({ isSecret }) => isSecret).map(({ name }) => name),
    ...[command, ...args, folder].flatMap((text) =>
      Array.from(text.matchAll(MASKED), ([, name = '']) => variableForSecret(name)),
    ),
  ]);
  const notes = [
    ...(sdk === 'csharp' ? [] : ['The SDK adds its own short list of defaults, such as PATH and HOME.']),
    ...(secrets.size > 0 ? [`Set these secrets in your environment: ${[...secrets].map(quote).join(', ')}.`] : []),
  ];
  const head = notes.map((note) => `${sdk === 'python' ? '#' : '//'} ${note}\n`).join('');
  if (sdk === 'csharp')
    return `${head}new StdioClientTransportOptions
{
    Command = ${program},
    Arguments = ${list},
    WorkingDirectory = ${cwd},
    InheritEnvironmentVariables = false,
    EnvironmentVariables = new Dictionary<string, string?>
    {
${each((name, value) => `        [${name}] = ${value},\n`)}    },
}`;
  if (sdk === 'typescript')
    return `${head}new StdioClientTransport({
  command: ${program},
  args: ${list},
  cwd: ${cwd},
  env: {
${each((name, value) => `    ${name}: ${value},\n`)}  },
})`;
  return `${head}StdioServerParameters(
    command=${program},
    args=${list},
    cwd=${cwd},
    env={
${each((name, value) => `        ${name}: ${value},\n`)}    },
)`;
}

export function sdkSnippets(launch: SnippetLaunch): Record<Sdk, string> {
  return {
    csharp: snippet(launch, 'csharp'),
    typescript: snippet(launch, 'typescript'),
    python: snippet(launch, 'python'),
  };
}
