/** The OpenTelemetry database conventions. A query is retrieval only where it goes to a vector store. */
import type { Producer } from '../producer';
import { amountAt, textAt } from '../values';

const VECTOR_STORES = /pinecone|qdrant|milvus|chroma|weaviate|lancedb|marqo|pgvector|vespa/i;
const WRITES = /insert|upsert|add|update|delete|create/i;

export const database: Producer = {
  id: 'otel-db',
  title: 'OpenTelemetry database',
  recognises: (shape) =>
    shape.has('db.system.name', 'db.system', 'db.vector.query.top_k', 'qdrant.search.collection_name'),
  read(span, facts) {
    facts.isDatabaseCall = true;
    const system = textAt(span, 'db.system.name', 'db.system');
    const vector = system === undefined || VECTOR_STORES.test(system) || amountAt(span, 'db.vector.query.top_k');
    if (!vector || WRITES.test(textAt(span, 'db.operation.name', 'db.operation') ?? span.name)) return;
    facts.step = 'retrieval';
    facts.documentCount = amountAt(span, 'db.vector.query.result_count', 'db.response.returned_rows');
  },
};
