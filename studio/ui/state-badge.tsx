export const STATES = {
  UP_TO_DATE: { label: "Up to date", tone: "good" },
  PENDING: { label: "Pending", tone: "busy" },
  WAITING: { label: "Waiting", tone: "warn" },
  FAILED: { label: "Failed", tone: "bad" },
  THROTTLED: { label: "Throttled", tone: "bad" },
};

export const StateBadge = ({ state }: { state: keyof typeof STATES }) => (
  <span className={`badge ${STATES[state].tone}`}>{STATES[state].label}</span>
);
