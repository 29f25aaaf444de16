import { Refusal } from "../../errors.ts";

/** Plans each request and answers the plans together, so that one request's refusal spares the rest of its batch. */
export async function answerEach<Request, Plan, Answer>(
  requests: readonly Request[],
  planOf: (request: Request, index: number) => Plan,
  answer: (plans: Plan[]) => Promise<Answer[]>,
): Promise<(Answer | Refusal)[]> {
  const planned = requests.map((request, index) => {
    try {
      return planOf(request, index);
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  });
  const answers = await answer(planned.filter((plan): plan is Plan => !(plan instanceof Refusal)));
  let next = 0;
  return planned.map((plan) => (plan instanceof Refusal ? plan : (answers[next++] as Answer)));
}
