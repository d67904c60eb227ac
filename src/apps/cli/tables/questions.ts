/** Each runs in DuckDB and in Trino. None has a double quote or a dollar sign, so it can be pasted in a shell. */
export const QUESTIONS = [
  {
    question: "What did each model cost, month by month?",
    sql: "SELECT month, model, sum(cost_usd) AS cost FROM responses GROUP BY 1, 2 ORDER BY 1 DESC, 3 DESC",
  },
  {
    question: "Which sessions cost most, and what came of them?",
    sql: "SELECT session_id, project_name, outcome, calls, cost_usd FROM sessions ORDER BY cost_usd DESC NULLS LAST LIMIT 10",
  },
  {
    question: "Which tools fail most?",
    sql: "SELECT agent, tool, count(*) AS calls, count_if(status = 'error') AS failed FROM calls GROUP BY 1, 2 ORDER BY 4 DESC NULLS LAST LIMIT 10",
  },
  {
    question: "Whose outputs cost most to carry?",
    sql: "SELECT tool, count(*) AS calls, sum(carried_cost_usd) AS cost FROM calls GROUP BY 1 ORDER BY 3 DESC NULLS LAST LIMIT 10",
  },
  {
    question: "Which files do agents change again and again?",
    sql: "SELECT project_name, path, count(DISTINCT session_key) AS sessions, count(*) AS edits FROM changes GROUP BY 1, 2 ORDER BY 3 DESC, 4 DESC LIMIT 10",
  },
  {
    question: "How often do builds, tests and linters fail?",
    sql: "SELECT project_name, kind, count(outcome) AS runs, count_if(outcome = 'failed') AS failed FROM checks GROUP BY 1, 2 ORDER BY 4 DESC NULLS LAST LIMIT 10",
  },
  {
    question: "Which sessions ended with a check still failing?",
    sql: "SELECT session_id, project_name, branch, end_time FROM sessions WHERE outcome = 'failing' ORDER BY end_time DESC LIMIT 10",
  },
  {
    question: "Why does the prompt cache miss, and what did those requests cost?",
    sql: "SELECT cache_miss, count(*) AS requests, sum(cost_usd) AS cost FROM responses WHERE cache_miss IS NOT NULL GROUP BY 1 ORDER BY 3 DESC NULLS LAST",
  },
  {
    question: "Which calls took longest?",
    sql: "SELECT duration_ms, tool, session_id, command FROM calls ORDER BY duration_ms DESC NULLS LAST LIMIT 10",
  },
  {
    question: "What does each machine spend on each agent?",
    sql: "SELECT machine, agent, count(DISTINCT session_key) AS sessions, sum(cost_usd) AS cost FROM responses GROUP BY 1, 2 ORDER BY 4 DESC NULLS LAST",
  },
];
