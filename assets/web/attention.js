// Telling the person that a question has come: the tab's title, a notification and a sound.
import { linkTo } from "./sidebar.js";

const notifications = new Map();
let audio;

export function callAttention(waiting, arrived, withSound) {
  document.title = waiting.length ? `(${waiting.length}) Handraise` : "Handraise";
  for (const [target, notification] of notifications) {
    if (waiting.some((row) => row.target === target)) continue;
    notification.close();
    notifications.delete(target);
  }
  if (arrived.length && withSound) chime();
  if (!document.hasFocus() && window.Notification?.permission === "granted") arrived.forEach(notify);
}

function notify(row) {
  let notification;
  try {
    notification = new Notification(`${row.name} · ${row.who}`, {
      body: row.line,
      tag: linkTo(row),
      icon: "static/icon.svg",
    });
  } catch {
    return; // Chrome on Android allows them only to a service worker
  }
  notification.onclick = () => {
    focus();
    location.hash = linkTo(row);
  };
  notifications.set(row.target, notification);
}

function chime() {
  if (!navigator.userActivation.hasBeenActive) return; // the browser would hold the sound back until the first click
  audio ??= new AudioContext();
  const [tone, volume, now] = [new OscillatorNode(audio, { frequency: 880 }), new GainNode(audio), audio.currentTime];
  volume.gain.setValueAtTime(0.15, now).exponentialRampToValueAtTime(0.001, now + 0.4);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(now + 0.4);
}
