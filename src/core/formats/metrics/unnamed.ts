/** A query's result may have no name, so it goes by its file's. Grafana calls that `PANEL-data-DATE.csv`. */
export const nameFromFile = (path: string): string =>
  path.replace(/^.*[\\/]/, '').replace(/-data-(as-|\d).*$|(\.[a-z]+)+$/i, '');
