import { Failure } from "../api/failure";

export function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/s, ""));
    reader.onerror = () =>
      reject(new Failure({ message: `${file.name} is not a file that can be read.` }));
    reader.readAsDataURL(file);
  });
}
