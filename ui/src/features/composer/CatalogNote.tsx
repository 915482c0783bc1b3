import { WithCode } from "../../kit/Callout";
import { Spinner } from "../../kit/indicators";
import { type Place, useCatalog } from "./catalog";

/** Says that the agent is being asked for `what`, or why it did not tell. */
export function CatalogNote({ place, what }: { place: Place; what: string }) {
  const { catalog, asking, problem } = useCatalog(place);
  const name = place.agent?.name;
  if (catalog || !(asking || problem)) return null;
  return (
    <p className="menu-note row muted small" role="status">
      {problem ? (
        <span className="verbatim">
          <span className="amber">
            {name} did not list its {what}.
          </span>{" "}
          <WithCode text={`${problem.message}\n${problem.hint ?? ""}`} />
        </span>
      ) : (
        <>
          <Spinner /> Asking {name} for its {what}…
        </>
      )}
    </p>
  );
}
