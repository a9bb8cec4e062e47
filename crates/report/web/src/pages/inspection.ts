import { classesSection } from "../inspection/classes";
import { confusionSection } from "../inspection/confusion";
import { data } from "../inspection/data";
import { experimentsSection } from "../inspection/experiments";
import { layersSection } from "../inspection/layers";
import { diagnosis, facts, holds, lead, notices } from "../inspection/overview";
import { scoresSection } from "../inspection/scores";
import { showPage } from "../shared/page";
import "../inspection/style.css";

showPage({
  kind: "Inspection report",
  title: data.title,
  lead: lead(),
  facts: facts(),
  notices: notices(),
  sections: [
    diagnosis(),
    scoresSection(),
    layersSection(),
    classesSection(),
    confusionSection(),
    experimentsSection(),
  ],
  holds: holds(),
});
