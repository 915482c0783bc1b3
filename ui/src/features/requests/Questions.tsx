import type { Question, Request } from "../../api/types";
import { Button } from "../../kit/Button";
import { Form } from "../../kit/Form";
import { type Reply, useReplies } from "./replies";
import { useAnswer } from "./useAnswer";

const NO_REPLY: Reply = { chosen: [], other: "" };

const asText = ({ chosen, other }: Reply) => [...chosen, other.trim()].filter(Boolean).join(", ");

function Choices({
  question,
  reply,
  onChange,
}: {
  question: Question;
  reply: Reply;
  onChange: (reply: Reply) => void;
}) {
  const { multiple, options } = question;
  const choose = (label: string, on: boolean) => {
    const rest = reply.chosen.filter((chosen) => chosen !== label);
    onChange(
      multiple
        ? { ...reply, chosen: on ? [...rest, label] : rest }
        : { chosen: [label], other: "" },
    );
  };
  return (
    <fieldset className="question stack">
      <legend className="verbatim">{question.question}</legend>
      {options.map(({ label, description }) => (
        <label key={label} className="row">
          <input
            type={multiple ? "checkbox" : "radio"}
            name={question.question}
            checked={reply.chosen.includes(label)}
            onChange={(event) => choose(label, event.target.checked)}
          />
          <span>
            {label} <span className="muted small">{description}</span>
          </span>
        </label>
      ))}
      <input
        className="input"
        aria-label="Another answer"
        placeholder="Another answer"
        value={reply.other}
        onChange={(event) =>
          onChange({ chosen: multiple ? reply.chosen : [], other: event.target.value })
        }
      />
    </fieldset>
  );
}

interface QuestionsProps {
  sessionId: string;
  request: Request;
  autoFocus?: boolean;
}

export function Questions({ sessionId, request, autoFocus }: QuestionsProps) {
  const { sent, answer } = useAnswer(sessionId, request);
  const { fields, change } = useReplies(sessionId, request);
  const replyTo = ({ question }: Question) => fields.byQuestion[question] ?? NO_REPLY;
  const answers = Object.fromEntries(
    request.questions.map((q) => [q.question, asText(replyTo(q))]),
  );
  return (
    <Form
      autoFocus={autoFocus}
      className="stack"
      onSubmit={() => answer({ decision: "answer", answers })}
    >
      {request.questions.map((q) => (
        <Choices
          key={q.question}
          question={q}
          reply={replyTo(q)}
          onChange={(reply) =>
            change({ byQuestion: { ...fields.byQuestion, [q.question]: reply } })
          }
        />
      ))}
      <div className="row">
        <Button
          type="submit"
          tone="primary"
          disabled={sent || !Object.values(answers).every(Boolean)}
        >
          Answer
        </Button>
        <Button disabled={sent} onClick={() => answer({ decision: "deny" })}>
          Skip
        </Button>
      </div>
    </Form>
  );
}
