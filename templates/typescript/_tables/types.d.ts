/** Stands in for the types that `types.ts.jinja` gives each contract. */

export interface _AnyEnvelope {
  errorCategory: string;
  message: string;
}

export interface _Success {
  isError: false;
}

export type _SuccessOptions = { [key: string]: unknown };

export type _CategoryOptions = { cause?: unknown };
