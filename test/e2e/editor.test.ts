/** The packaged extension in a real VS Code. The journeys are one test file, so that they share one running editor. */
import './journeys/opening';
import './journeys/answering';
import './journeys/exploring';
import './journeys/waterfall';
import './journeys/palette';
import './journeys/sharing';
import './journeys/comparing';
import './journeys/recording';
import './journeys/importing';
import './journeys/load-testing';
import './journeys/metrics';
import './journeys/belonging';
import './journeys/reading';
