const WHERE = {
  TTFT_JAEGER: "jaeger-all-in-one, from conda-forge's jaeger",
  TTFT_PROMETHEUS: "prometheus, from conda-forge's prometheus",
  TTFT_CHDB: 'the folder node_modules/chdb, after "npm install chdb" outside this project',
};

/** These checks are run on purpose, so a missing program is a failure and not a skip. */
export function tool(variable) {
  if (!process.env[variable]) throw new Error(`Set ${variable} to ${WHERE[variable]}.`);
  return process.env[variable];
}
