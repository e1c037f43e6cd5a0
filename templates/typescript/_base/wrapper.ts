/** The whole shape of what a protocol or an SDK puts around a result. */
export interface Wrapper {
  /** The key of the result. */
  readonly holds: string;
  /** By key: a JSON type, `blocks`, `some blocks`, `=TEXT`, `given` (not null) or `any`. */
  readonly needs: Readonly<Record<string, string>>;
  /** The other keys that it may have. Null allows any. */
  readonly may_have: readonly string[] | null;
}
