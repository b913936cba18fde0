// A least environment as options for the official SDKs. Values come from the caller's own environment.
import type { Sdk } from '../../shared/audit.ts';

/** All three languages read a JSON string, once the characters that C# takes for line ends are escaped. */
function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[\u0085\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function sdkSnippets(command: string, args: string[], names: string[]): Record<Sdk, string> {
  const list = `[${args.map(quote).join(', ')}]`;
  const each = (line: (name: string) => string): string => names.map((name) => `${line(quote(name))}\n`).join('');
  return {
    csharp: `new StdioClientTransportOptions
{
    Command = ${quote(command)},
    Arguments = ${list},
    InheritEnvironmentVariables = false,
    EnvironmentVariables = new Dictionary<string, string?>
    {
${each((name) => `        [${name}] = Environment.GetEnvironmentVariable(${name}),`)}    },
}`,
    typescript: `// The SDK adds its own short list of defaults, such as PATH and HOME.
new StdioClientTransport({
  command: ${quote(command)},
  args: ${list},
  env: {
${each((name) => `    ${name}: process.env[${name}]!,`)}  },
})`,
    python: `# The SDK adds its own short list of defaults, such as PATH and HOME.
StdioServerParameters(
    command=${quote(command)},
    args=${list},
    env={
${each((name) => `        ${name}: os.environ[${name}],`)}    },
)`,
  };
}
