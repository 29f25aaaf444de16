// Ada gets a raise in February, Ben moves to research in March, and Cy leaves in April.
import { changes, type Example } from "./example.ts";

const budget = (department: string, amounts: number[]) =>
  changes(
    `department/${department}/budget`,
    Object.fromEntries(amounts.map((amount, i) => [`2025-0${i + 1}-01`, amount])),
  );

export const example: Example = {
  series: [
    changes("employee/ada/salary", { "2024-03-01": 72_000, "2025-02-15": 78_000 }),
    changes("employee/ben/salary", { "2024-09-01": 54_000 }),
    changes("employee/cy/salary", { "2023-01-01": 61_000, "2025-04-21": 0 }),
    changes("employee/ada/departmentId", { "2024-03-01": "research" }),
    changes("employee/ben/departmentId", { "2024-09-01": "sales", "2025-03-10": "research" }),
    changes("employee/cy/departmentId", { "2023-01-01": "sales", "2025-04-21": null }),
    budget("research", [7000, 7000, 7000, 12_000]),
    budget("sales", [9500, 9500, 9500, 5000]),
  ],
  show: ["department/research/left_over", "department/research/reserve", "department/sales/left_over"],
};
