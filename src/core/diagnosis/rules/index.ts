/** A new rule is one file and one line here. */
import type { Part } from '../../model/request';
import { cacheMiss } from './causes/cache-miss';
import { callLimit } from './causes/call-limit';
import { coldStart } from './causes/cold-start';
import { heldUp } from './causes/held-up';
import { hostContention } from './causes/host-contention';
import { inputSize } from './causes/input-size';
import { load } from './causes/load';
import { proxyBuffering } from './causes/proxy-buffering';
import { pooled } from './causes/pooled';
import { queued } from './causes/queued';
import { serialSteps } from './causes/serial-steps';
import { setLoad } from './causes/set-load';
import { timer } from './causes/timer';
import { appStep } from './parts/app-step';
import { clientPreflight } from './parts/client-preflight';
import { clientRender } from './parts/client-render';
import { connectionSetup } from './parts/connection-setup';
import { engineQueue } from './parts/engine-queue';
import { gatewayQueue } from './parts/gateway-queue';
import { modelCall } from './parts/model-call';
import { network } from './parts/network';
import { prefill } from './parts/prefill';
import { priorModelCall } from './parts/prior-model-call';
import { queueWait } from './parts/queue-wait';
import { retries } from './parts/retries';
import { serverWait } from './parts/server-wait';
import { streamBuffering } from './parts/stream-buffering';
import { uninstrumentedGap } from './parts/uninstrumented-gap';
import type { CauseRule, PartRule } from './rule';

export const PART_RULES: Record<Part, PartRule> = {
  'client-preflight': clientPreflight,
  'connection-setup': connectionSetup,
  'gateway-queue': gatewayQueue,
  'queue-wait': queueWait,
  'app-step': appStep,
  'prior-model-call': priorModelCall,
  'uninstrumented-gap': uninstrumentedGap,
  retries,
  'engine-queue': engineQueue,
  prefill,
  'model-call': modelCall,
  'stream-buffering': streamBuffering,
  network,
  'server-wait': serverWait,
  'client-render': clientRender,
};

/** The most specific first: the first that accounts for over half of a part replaces it. */
export const CAUSE_RULES: readonly CauseRule[] = [
  setLoad,
  coldStart,
  cacheMiss,
  proxyBuffering,
  serialSteps,
  inputSize,
  queued,
  pooled,
  heldUp,
  load,
  hostContention,
  callLimit,
  timer,
];
