/** Which budgets hold for a request (`limits.ts`), and whether the data shows that they were kept (`check.ts`). */
export { checkBudgets, type BudgetResult, type Check, type CheckResult } from './check';
export {
  budgetFor,
  configuredLimits,
  isGuideline,
  limitOf,
  limitsFor,
  presetLimits,
  sharedBudget,
  type Budget,
  type Limit,
} from './limits';
export { PERCEIVED_LIMITS_MS, PRESETS, type Preset } from './presets';
export { budgetFigure, leastWaitMs, overBudget } from './request-figure';
