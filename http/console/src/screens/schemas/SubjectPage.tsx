import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { href } from "../../app/location";
import { useSession } from "../../app/session";
import { Actions } from "../../ui/Actions";
import { openDialog } from "../../ui/dialogs";
import { Page } from "../../ui/Page";
import { DeleteSubject } from "./deletions";
import { RegisterSchema } from "./RegisterSchema";
import { subjectRoute, useDefaultLevel } from "./registry";
import { SetLevel } from "./SetLevel";
import { SubjectVersions } from "./SubjectVersions";

export function SubjectPage({ subject }: { subject: string }): ReactNode {
  const { can } = useSession();
  const query = useGet(subjectRoute, { path: { subject } });
  const level = useDefaultLevel();
  const actions = query.isSuccess && can("ManageSchemaRegistry") && (
    <>
      <Actions
        actions={[
          { label: "Set compatibility", run: () => openDialog(<SetLevel subject={subject} current={query.data.compatibility ?? level} />) },
          { label: "Delete subject", danger: true, run: () => openDialog(<DeleteSubject subject={subject} />) },
        ]}
      />
      <Button variant="filled" onClick={() => openDialog(<RegisterSchema to={query.data} />)}>
        Register version
      </Button>
    </>
  );
  return (
    <Page title={subject} parent={{ label: "Schemas", href: href(["schemas"]) }} actions={actions}>
      <SubjectVersions subject={subject} />
    </Page>
  );
}
