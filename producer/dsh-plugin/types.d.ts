// The parts of DSH and of MCP that the plugin touches. DSH's PyPI builds ship no declarations.

export interface Context {
  tools: { register(tool: Tool): unknown };
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined;
  effect(setUp: () => () => unknown): unknown;
}

/** What a profile may lack. */
export interface Services {
  attachments: {
    imageLimits: { maxImageDimension: number; maxImageBytes: number; maxImagesPerMessage: number };
    saveImage(image: { data: Uint8Array; mediaType: string; name: string }): Promise<object>;
  };
  launchEnvironment: { getFrom(name: string, sources: string[]): { value: string } | undefined };
  llm: {
    resolveModelInfo(provider: string, model: string, signal: AbortSignal): Promise<{ inputModalities?: string[] }>;
  };
  sandboxPolicy: { resolve(request: { session?: Session }): { mode: string } };
  workingDirectory: { get(session: Session): string };
}

export interface Route {
  provider: string;
  model: string;
}

export interface Session {
  header: { cwd?: string };
  requestHeader(): { config: Route } | undefined;
}

export interface Execution {
  signal: AbortSignal;
  agent?: { session: Session; options: Route };
}

export type Block = { type: "text"; text: string } | { type: "image"; attachment: object };

export interface Tool {
  name: string;
  description: string;
  parameters: object;
  output: { schema: object; render(args: unknown, value: Block[]): Block[] };
  isConcurrencySafe(): boolean;
  execute(args: unknown, execution: Execution): Promise<Block[]>;
}

export interface McpTool {
  name: string;
  description: string;
  inputSchema: object;
}

export interface McpLink {
  type: "resource_link";
  uri: string;
  name: string;
  mimeType: string;
}

export interface McpResult {
  content: ({ type: "text"; text: string } | McpLink)[];
  isError?: boolean;
}

export interface Launch {
  command: string[];
  env: NodeJS.ProcessEnv;
}
