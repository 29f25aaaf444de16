import { lazy, Suspense } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { useLiveUpdates } from "./api/live.ts";
import icon from "./icon.svg";
import { useKeyDemand } from "./session/session.ts";
import { SignIn } from "./session/sign-in.tsx";
import { SignOut } from "./session/sign-out.tsx";
import { Loading } from "./ui/states.tsx";

const Fleet = lazy(() => import("./fleet/fleet.tsx"));
const Status = lazy(() => import("./fleet/status.tsx"));
const Stream = lazy(() => import("./stream/stream.tsx"));
const Why = lazy(() => import("./why/why.tsx"));
const Edit = lazy(() => import("./edit/edit.tsx"));

const SECTIONS = { "/": "Fleet", "/status": "Status", "/edit": "Definitions" };

export function Shell() {
  const [path] = useLocation();
  const isLive = useLiveUpdates();
  const demand = useKeyDemand();
  if (demand) return <SignIn reason={demand.reason} />;
  return (
    <>
      <a className="skip" href="#view">
        Skip to the content
      </a>
      <header className="top">
        <Link href="/" className="brand">
          <img src={icon} alt="" width={24} height={24} /> <span>Headrace</span>
        </Link>
        <nav aria-label="Sections" className="tabs">
          {Object.entries(SECTIONS).map(([href, name]) => (
            <Link key={href} href={href} aria-current={path === href ? "page" : undefined}>
              {name}
            </Link>
          ))}
          <a href="/graphql">API</a>
        </nav>
        <span role="status" className={`badge end ${isLive ? "good" : "warn"}`}>
          {isLive ? "Live" : "Connecting"}
        </span>
        <SignOut />
      </header>
      <main id="view" tabIndex={-1}>
        <Suspense fallback={<Loading />}>
          <Switch>
            <Route path="/status" component={Status} />
            <Route path="/stream" component={Stream} />
            <Route path="/why" component={Why} />
            <Route path="/edit" component={Edit} />
            <Route component={Fleet} />
          </Switch>
        </Suspense>
      </main>
    </>
  );
}
