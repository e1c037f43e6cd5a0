/** Stands in for the types that `types.ts.jinja` gives each contract. */

export type _AnyEnvelope = { readonly [key: string]: unknown };

export type _Success = { readonly [key: string]: unknown };

export type _SuccessOptions = { [key: string]: unknown };

export type _CategoryOptions = { cause?: unknown };
