/** Ends a request with this status. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** More fields for the reply. */
    readonly details?: object,
  ) {
    super(message);
  }
}
