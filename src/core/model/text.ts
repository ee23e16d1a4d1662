/** Words for people, as data. `text/message.ts` makes them and renders them. */

/** A number's name gives its unit: `waitMs` is a duration, `slowShare` a fraction, and any other a plain number. */
export type Args = Readonly<Record<string, Text | number>>;

/** An English template with `{named}` placeholders, which is also its key in a translation bundle. */
export interface Message {
  readonly template: string;
  readonly args: Args;
  /** Further sentences of the same paragraph. */
  readonly followedBy?: readonly Text[];
}

export interface Joined {
  readonly parts: readonly Text[];
  readonly separator: Text;
}

/** A plain string is the same in every language, such as a span's name, and is never looked up. All of it is JSON. */
export type Text = string | Message | Joined;
