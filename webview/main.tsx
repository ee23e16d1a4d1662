import '@vscode/codicons/dist/codicon.css';
import './styles/index.css';
import { render } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { textOfError } from '../src/core/text/message';
import type { PageSetup } from '../src/protocol';
import { AnalysisPage } from './analysis/page';
import { ComparisonPage } from './compare/page';
import { StatusScreen } from './components/status-screen';
import { Tooltip } from './components/tooltip';
import { connect, root, setup, statusStore } from './host';
import { words } from './language';
import { useStore } from './store';

const PAGES: Record<PageSetup['kind'], typeof AnalysisPage> = { analysis: AnalysisPage, comparison: ComparisonPage };

function App() {
  const status = useStore(statusStore);
  const [error, resetError] = useErrorBoundary();
  const Page = PAGES[setup.kind];
  if (error)
    return <StatusScreen status={{ state: 'failed', message: words(textOfError(error)) }} onRetry={resetError} />;
  if (status.state !== 'ready') return <StatusScreen status={status} />;
  return (
    <>
      <Page />
      <Tooltip />
    </>
  );
}

render(<App />, root);
connect();
