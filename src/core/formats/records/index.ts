import { beacon } from './beacon';
import type { RecordFormat } from './format';
import { har } from './har';
import { jaeger } from './jaeger';
import { jsConsole } from './js-console';
import { langfuse } from './langfuse';
import { mlflow } from './mlflow';
import { phoenix } from './phoenix';
import { pythonConsole } from './python-console';
import { zipkin } from './zipkin';

/** A record goes to the first of these that recognises it, so those with the fewest marks of their own come last. */
export const RECORD_FORMATS: readonly RecordFormat[] = [
  har,
  beacon,
  jaeger,
  phoenix,
  mlflow,
  pythonConsole,
  langfuse,
  jsConsole,
  zipkin,
];
