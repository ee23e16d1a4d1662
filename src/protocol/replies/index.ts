/** What the backend sends to be drawn. No reply grows with the file, and none holds a private value. */
export type * from './call-tree';
export type * from './diagnosis';
export type * from './lists';
export type * from './overview';
export type * from './plot';
export type * from './request-table';
export type * from './sources';
export type * from './streaming';
export type * from './waterfall';
