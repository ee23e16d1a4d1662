/** Names a line or a mark of a plot. `mark` is the class that draws it. */
export const LegendKey = ({ mark, children }: { mark: string; children: string }) => (
  <span class="legend-item">
    <span class={`key ${mark}`} />
    {children}
  </span>
);
