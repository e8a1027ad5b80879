import { Route, Switch } from 'wouter';
import { AuthorPage } from './account/AuthorPage';
import { MePage } from './account/MePage';
import { SignInSheet } from './account/SignInSheet';
import { DiscoverPage } from './discover/DiscoverPage';
import { SearchPage } from './discover/SearchPage';
import { DramaPage } from './drama/DramaPage';
import { OrderPage } from './money/OrderPage';
import { ShopSheet } from './money/ShopSheet';
import { WalletPage } from './money/WalletPage';
import { FeedPage } from './reel/FeedPage';
import { VideoPage } from './reel/VideoPage';
import { NotFoundPage } from './shell/NotFoundPage';
import { Shell } from './shell/Shell';

export function App() {
  return (
    <Shell>
      <Switch>
        <Route path="/">
          <FeedPage name="forYou" key="forYou" />
        </Route>
        <Route path="/following">
          <FeedPage name="following" key="following" />
        </Route>
        <Route path="/users/:id">{({ id }) => <AuthorPage id={id} key={id} />}</Route>
        <Route path="/videos/:id">{({ id }) => <VideoPage id={id} />}</Route>
        <Route path="/dramas/:id">{({ id }) => <DramaPage id={id} key={id} />}</Route>
        <Route path="/discover/*?" component={DiscoverPage} />
        <Route path="/search" component={SearchPage} />
        <Route path="/wallet" component={WalletPage} />
        <Route path="/orders/:id">{({ id }) => <OrderPage id={id} />}</Route>
        <Route path="/me" component={MePage} />
        <Route component={NotFoundPage} />
      </Switch>
      <ShopSheet />
      <SignInSheet />
    </Shell>
  );
}
