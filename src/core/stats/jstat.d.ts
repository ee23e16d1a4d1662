/** The few functions of jStat that `distributions.ts` calls. The package has no types of its own. */
declare module 'jstat' {
  const jStat: {
    readonly studentt: Record<'cdf' | 'inv', (value: number, degreesOfFreedom: number) => number>;
    combinationln(n: number, k: number): number;
  };
  export default jStat;
}
