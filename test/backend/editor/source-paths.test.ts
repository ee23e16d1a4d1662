import { describe, expect, it } from 'vitest';
import { applyMappings, bestMatches, segmentsOf } from '../../../src/extension/commands/source-paths';

describe('a recorded source path', () => {
  it.each([
    ['/app/src/a.ts', ['app', 'src', 'a.ts']],
    ['file:///app/a.ts', ['app', 'a.ts']],
    ['C:\\work\\a.py', ['C:', 'work', 'a.py']],
    ['../../etc/./a', ['etc', 'a']],
  ])('%s is split into names that cannot lead upward', (path, names) => expect(segmentsOf(path)).toEqual(names));

  it('matches the files with the longest common ending', () => {
    const files = ['/w/api/rag/search.py', '/w/test/search.py', '/w/api/rag/other.py'].map((path) => ({ path }));
    expect(bestMatches(segmentsOf('/app/rag/search.py'), files)).toEqual([files[0]]);
    expect(bestMatches(segmentsOf('/app/search.py'), files)).toEqual([files[0], files[1]]);
    expect(bestMatches(segmentsOf('/app/none.py'), files)).toEqual([]);
  });

  it('is mapped by its longest prefix of whole names', () => {
    const mappings = { '/app': 'api', '/app/lib': 'shared', '/app/li': 'wrong' };
    expect(applyMappings(segmentsOf('/app/lib/a.py'), mappings)).toEqual(['shared', 'a.py']);
  });
});
