import type { TaskContainer } from "../../events/container.ts";
import { type BlobWriter, putValue } from "../base/blobs/blobs.ts";
import { putFolder, type SourceFile } from "../base/blobs/folder.ts";
import type { ContainerContent } from "./task-source.ts";

/** The build context is grading material too, since some task sets keep a scorer or the fault to find in it. */
export async function pinContainer(
  grading: BlobWriter,
  { image, files, verifier, solution, ...rest }: ContainerContent,
): Promise<TaskContainer> {
  const stored = async (part: { files: SourceFile[] }) =>
    putValue(grading, { ...part, files: await putFolder(grading, part.files) });
  return {
    ...rest,
    image: "name" in image ? image : { ...image, context: await putFolder(grading, image.context) },
    ...(files && { files: await putFolder(grading, files) }),
    verifier: await stored(verifier),
    ...(solution && { solution: await stored(solution) }),
  };
}
