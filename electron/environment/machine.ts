export type Variables = Readonly<Record<string, string | undefined>>;

/** The machine as a launch sees it. It is passed in, so that every platform's branch runs in tests. */
export interface Machine {
  platform: NodeJS.Platform;
  /** The parent environment. */
  variables: Variables;
  cwd: string;
}

export function currentMachine(): Machine {
  return { platform: process.platform, variables: { ...process.env }, cwd: process.cwd() };
}

/** Variables by name, where names ignore case on Windows. The spelling set last is kept. */
export class VariableMap<Value = string> {
  private readonly entries = new Map<string, [string, Value]>();

  constructor(private readonly platform: NodeJS.Platform) {}

  static from(variables: Variables, platform: NodeJS.Platform): VariableMap {
    const map = new VariableMap(platform);
    for (const [name, value] of Object.entries(variables)) if (value !== undefined) map.set(name, value);
    return map;
  }

  private key(name: string): string {
    return this.platform === 'win32' ? name.toUpperCase() : name;
  }

  has(name: string): boolean {
    return this.entries.has(this.key(name));
  }

  get(name: string): Value | undefined {
    return this.entries.get(this.key(name))?.[1];
  }

  set(name: string, value: Value): void {
    this.entries.set(this.key(name), [name, value]);
  }

  delete(name: string): void {
    this.entries.delete(this.key(name));
  }

  [Symbol.iterator](): IterableIterator<[string, Value]> {
    return this.entries.values();
  }

  toRecord(): Record<string, Value> {
    return Object.fromEntries(this);
  }
}

export function parentVariables(machine: Machine): VariableMap {
  return VariableMap.from(machine.variables, machine.platform);
}
