// Built by `make paper`. Measured numbers come from content.json, which paper/report makes.
#let content = json("content.json")
#let n(name) = content.numbers.at(name)
#let p(name) = if n(name).starts-with("<") { box[_p_ #n(name)] } else [_p_~=~#n(name)]
#let cell(name, row, column) = {
  let (header, ..rows) = content.tables.at(name)
  rows.find(each => each.first().ends-with(row)).at(header.position(each => each == column))
}
#let picture(name, caption) = figure(image(name + ".pdf"), caption: caption)
#let results(name, caption, words: 1, columns: none) = {
  let (header, ..rows) = content.tables.at(name)
  figure(
    table(
      columns: if columns == none { header.len() } else { columns },
      stroke: none,
      inset: (x: 5pt, y: 2.4pt),
      align: (x, _) => (if x < words { left } else { right }) + bottom,
      table.hline(stroke: 0.7pt),
      table.header(..header.map(strong)),
      table.hline(stroke: 0.4pt),
      ..rows.flatten(),
      table.hline(stroke: 0.7pt),
    ),
    caption: caption,
  )
}

#let title = "Chameleon with a fitted merge score, for batches and streams"
#let authors = "The chameleon-clustering maintainers"
#set document(title: title, author: authors, date: none)
#set page(paper: "a4", margin: (x: 2cm, y: 2.2cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10pt, lang: "en", region: "gb")
#set par(justify: true)
#set heading(numbering: "1.1")
#set math.equation(numbering: "(1)")
#show heading: set block(above: 1.3em, below: 0.8em)
#show figure: set block(above: 1.3em, below: 1.3em)
#show figure.caption: set text(9pt)
#set figure(placement: auto)
#show figure.where(kind: table): set figure.caption(position: top)
#show table: set text(8pt, hyphenate: false)
#show table: set par(justify: false)

#align(center)[#text(16pt, strong(title)) \ #v(0.3em) #authors]

#pad(x: 1.2cm, y: 0.6em)[
  *Abstract.* Chameleon clusters a nearest-neighbour graph by splitting it into small parts and
  merging them. We replace its merge formula with a small network over unit-free features that add
  up under merging, and its cut with a second network that sees the whole tree. The result has no
  setting to tune. On #n("public_sets") public sets, mostly shapes in the plane, its mean adjusted
  Rand index (ARI) is #n("given_ari") with the number of clusters given, against #n("given_peer_ari")
  for the best peer, and #n("auto_ari") without, against #n("auto_peer_ari"). The networks saw
  only two of these sets, but the design was tuned on all. On #n("real_sets") real sets of images, texts,
  cells and tables, each left out of training though seen during design, it is level with the best
  peers and not ahead: #n("real_given") against #n("real_given_peer_ari") with the count, and
  #n("real_auto") against #n("real_auto_peer_ari") without. It clusters a million points in the plane
  in #n("million_seconds") s on #n("cores") cores, #n("lead_million") times as fast as the fastest
  peer, and is slower than the peers on small inputs. As the macro step of a stream clusterer it
  beats DBSCAN, and beats weighted k-means where clusters are not convex. The method and figures are
  those of release 0.2.0, whose cut is the local cut of later releases; the manual has theirs.
]

= Introduction

Chameleon @karypis merges two groups when the border between them is as strong and as close as
their own insides. That suits clusters of any shape and density. But the method has many settings and
no sure rule for the number of clusters, and it bisects every cluster that it forms, which is slow.

We keep its plan and fit its judgements to data. The contributions are:

- a merge score learned from labelled problems, whose features need no second visit to a cluster
  (@score), and a cut that needs no count (@cut);
- a few rules about gaps that hold whatever the networks say, and a suite of obvious cases that
  tests them (@gaps, @obvious-cases);
- comparisons on shapes, real data and streams, which also show where peers still win (@limits).

Every stage can be replaced, and one command rebuilds each figure and table from stored results.

#picture("gallery")[
  Four generated problems, picked for illustration. Grey points are labelled as noise.
]

= Related work

*Chameleon's variants.* Shatovska and Kameneva @shatovska listed alternatives for each stage, changed
the similarity, and predicted $k$ by regression. Chameleon 2 @barton revised the partitioning and the
similarity, and added an automatic cut. Both keep a formula made by hand.

*Spanning trees.* DBSCAN @ester links dense points within one radius. HDBSCAN @campello builds the
hierarchy over all radii from a minimum spanning tree, and keeps its most stable clusters. Genie
@genie merges along such a tree while it holds the inequality of sizes down, and Lumbermark
@lumbermark cuts sizeable limbs off it. These two need the count, and are our fastest peers. A tree
judges a border by one edge; Chameleon uses all of them.

*Neighbour graphs.* Spectral clustering @luxburg cuts the same kind of graph, and we take local
scaling of its weights from that literature @zelnik. On wide data, practice has settled on Leiden's
communities @traag in UMAP's graph @umap, on HDBSCAN in UMAP's layout, and lately on EVoC @evoc.
Leiden's resolution and HDBSCAN's smallest cluster are left to the user.

*Learned merging.* Image segmentation has learned which regions to merge from the mistakes of its own
earlier policy @nunez, and linkage functions have been trained for one domain @yadav. Ours is trained
once, on features with no units, to serve any data.

*Streams.* DenStream @cao, CluStream @aggarwal and ClusTree @kranen keep a summary of micro-clusters,
and group those by DBSCAN or k-means on request. Wang et al. @wang found this macro step needless, but
judged by purity, which merging can never raise.

= Method

== The graph and its parts

Equal rows become one heavier vertex. Two vertices are joined if either is among the other's $k$
nearest, where a regression on the size and local geometry of the data chooses $k$ (@k-study). With
$r_i$ the mean distance from $i$ to its neighbours, an edge of length $d$ weighs

$ w_(i j) = (1 + d^2 / (4 r_i r_j))^(-4), $

halved unless both ends list each other. Shortest bridges join the components. Each vertex has a log
density: $-D log r_i$ plus the log of the weight around it, where $D$ is the estimated intrinsic
dimension. Large, wide inputs get approximate neighbours: two levels of k-means form cells of about
160 rows, and each row is compared with its nearest cells.

Each vertex attaches itself to its closest neighbour, and the groups are contracted. Groups of under
$0.055 n^0.6$ of the $n$ vertices repeat the step, so larger data gets larger parts, which average
away the noise in the densities. On the way back, one greedy pass at each level moves border vertices
to the part that they are most tied to.

== The merge score <score>

Each cluster keeps sums over its vertices: their number and weight, their degrees and edge weights,
the moments and peak of their densities, and a mean and covariance in up to eight principal
components. Each border keeps its edges' number, total and greatest weight, mean density and mean
place. A border that a merge closes becomes a _seam_, and the cluster remembers how heavy its seams
were and how far the density dipped at them. Seams stand in for the bisection by which Chameleon
measures a cluster's inner connectivity. All of these combine in constant time.

From them come the 46 features of @features. A network with two hidden layers of 64 rectified units
turns them into $f(A, B)$, the log odds that adjacent clusters $A$ and $B$ are different. A priority
queue merges the pair of least cost

$ c(A, B) = f(A, B) + 0.35 (log s + 3), $

where $s$ is the smaller one's share of all weight, since a wrong merge of a small cluster does less
harm. After a merge the new cluster's borders are scored again, except that while merges are routine
they wait until it has grown by half.

#figure(
  table(
    columns: (auto, 1fr, auto),
    stroke: none,
    inset: (x: 5pt, y: 2.4pt),
    align: (left, left, right),
    table.hline(stroke: 0.7pt),
    table.header([*Kind*], [*Features*], [*Number*]),
    table.hline(stroke: 0.4pt),
    [Size], [Vertices†, share of the weight†, weight per vertex†, and the ratio of the two weights], [7],
    [Data set], [The unit of density, $k$, the unevenness of the vertex weights, and the number of components kept], [4],
    [Connectivity], [The border's weight over the side's volume†, over all its borders†, over its typical seam†, and over a random graph's; the border's edges; conductance†; mean degree over $k$†], [12],
    [Closeness], [Mean edge weight inside†; the border's mean edge over the smaller side's; its strongest edge], [4],
    [Density], [The dip from the side's mean to the border†, the mean dip at its seams†, its peak† and its spread†; the border's best saddle over its mean; the smaller side's mean over the data's], [10],
    [Shape], [Mahalanobis distance to the border†, hollowness†, elongation†; the sides' separation as Gaussians, their ratio of spreads and mismatch of shapes, and the likelihood that one Gaussian loses against two], [9],
    table.hline(stroke: 0.7pt),
  ),
  caption: [What the merge score reads, mostly as logarithms. † is taken for the smaller side and for the larger.],
) <features>

*Training.* The target for a pair is $(0.7 - gamma) \/ 0.5$, held within $[0, 1]$, where $gamma$ is
the cosine between the two sides' counts of true classes. It is 0.2 where one side is background. The
first examples are the pairs met while merging by conductance. Two further rounds add the pairs that
the latest network meets, so it learns from its own mistakes. Pairs are sampled in proportion to
$s^0.8$. Features are clipped at their 0.05% tails and standardised, and Adam minimises the weighted
cross-entropy for 12 epochs in batches of 1,024, with a weight decay of 0.04 and a rate that falls
linearly from 0.006.

There are 16,000 training problems. Of these, 8,500 are generated shapes; 2,800 are single clouds,
wide blobs, tiny classes and discrete answers; 2,400 imitate topics and lumpy classes in many columns;
and 2,300 are random subsets of the real sets. A sixth are first reduced to micro-clusters. The real
sets are dealt into five folds, and five more models are each trained without one.

== The cut <cut>

A merge is scored before the rest of the tree exists, so a second network of the same size judges it
again. Its 27 features are the merge's odds and conductance, its sides against the mean cluster, the
effective number of clusters at several heights, and the count if one is given. It learns whether
undoing the merge raises the ARI. Undoing a merge takes its lighter side off, wherever in the tree it
lies. With no count, every likely boundary is undone. With one, merges are undone in order of their
confidence times the root of the lighter side's share.

No cut of a neighbour graph finds the best border between overlapping Gaussians. So unless the
clusters are clearly apart, a mixture with as many components is fitted from the same parts, and a
third network keeps the likelier result. On request, a fourth marks noise by relative density.

== Rules about gaps <gaps>

A fitted score can fail on data unlike its training, so some answers do not depend on it. A _gap_ is a
distance of over six times the spacing on both of its sides, and more for groups of a few rows. No edge
crosses a gap. With no count, no cluster spans one; with a count, the widest gaps are the first
splits. A lone far row joins its nearest cluster and changes nothing else. The package tests these
rules with networks that join everything, and with ones that part everything.

== Streams

Any of the three summaries feeds any macro step. For Chameleon, the micro-clusters' weights set the
density, and their radii lengthen the shortest edges. Where they are few or wide, seeded points spread
by the radii stand in for their members. DenStream's radius and half-life follow the stream's spacing
and drift. The cut leans by log odds of 2 towards the clusters of the last request, so that close
calls do not flicker.

= Experiments

ARI is taken against the best-matching reference and leaves out the reference's noise. "With noise"
instead takes noise for one more class. Generated problems use seeds that nothing was fitted on.
Intervals are 95% bootstrap intervals over data sets, and _p_ values are from Wilcoxon's signed-rank
test with Holm's correction. Times are from #n("cores") shared cores of an #n("processor").

== Real data

The #n("real_sets") sets are images as principal components, texts as sentence embeddings, cells by their
markers or genes, and standardised tables; the manual credits each. Leiden runs on UMAP's graph, and
is given the count by bisecting its resolution. A peer's noise takes the nearest cluster, which raises
its score. The shipped default was trained on subsets of these sets, so *the fair row is the one
whose networks left each set out*.

#results("real_given")[Mean ARI on the real sets, with the count given. Tests are against the left-out row.] <real-given>

#results("real_auto")[Mean ARI on the real sets, with nothing given. A figure after HDBSCAN is its smallest cluster.] <real-auto>

With the count (@real-given), Chameleon is well ahead of k-means and the spanning-tree methods, and
level with #n("real_given_peer"). Without it (@real-auto), it is level with the UMAP pipelines at the best
of their settings. No difference among these leaders is significant. The tree usually holds a good
level; what fails is choosing it, as when news is cut into stories where the labels are sections.

== Shapes

The public suite is Gagolewski's @gagolewski, without its largest sets. Two of its tables are also among the
real sets that were trained on. Here a point that a method
calls noise counts as a cluster of its own. @peers keeps three questions apart. Under the _automatic
cut_, HDBSCAN runs at its best single setting, the mixture chooses its count by BIC, and the other
peers by silhouette. The _best cut_ takes, with hindsight, the best of the automatic cut, the true
count and five counts near it; for HDBSCAN, the best of six cluster sizes. Peers are otherwise near
their defaults. The three names that end in digits are the published variants, as stages of our pipeline.

#results("peers")[Mean ARI on the public suite, and the paired test against Chameleon.] <peers>

Chameleon leads in all three. With the count given it wins #n("given_wins") sets from
#n("given_peer") and loses #n("given_losses"). Friedman's test rejects equal ranks
(#p("friedman_p")), and @ranks shows Nemenyi's more cautious comparison @demsar. With noise to label
it scores #n("noise_ari") to HDBSCAN's #n("noise_peer_ari"), on only #n("noisy_sets") sets
(#p("noise_peer_p")).

#picture("critical_difference")[Mean ranks. A bar joins methods that do not differ at the 5% level.] <ranks>

== Obvious cases <obvious-cases>

A mean score hides the failures that cost a user's trust. @obvious draws problems whose answer anyone
can see, and counts a result as right only if it has the exact count and an ARI of 0.95. Told nothing,
Chameleon is right in #n("obvious_right") of #n("obvious_draws") draws. It was designed against such
families, so this shows that the design holds on new draws and is no blind test. Each peer fails
some family, even when it is given the count.

#results("obvious", columns: (auto,) + (1fr,) * 7)[
  Obvious cases. HDBSCAN has scikit-learn's defaults, or a smallest cluster of 2% of the rows. It
  never returns one cluster, so calling a whole cloud noise counts as right.
] <obvious>

== Ablations

@ingredients changes one ingredient at a time, on the public suite and #n("generated_problems")
generated problems. Two comparisons need care to be fair.

#picture("ingredients")[The change in mean ARI against the default.] <ingredients>

*The fitted score.* The default cut reads the score's own odds, so mergers meet under a simpler cut
that both can take, called "major". With Shatovska's formula in place of the network, the public mean falls from
#cell("ingredients", "major cut", "Public, count given") to
#cell("ingredients", "cut, no fitted score", "Public, count given") with the count, and from
#cell("ingredients", "major cut", "Public, automatic cut") to
#cell("ingredients", "cut, no fitted score", "Public, automatic cut") without.

*The edge weights.* Without local scaling, the score with noise falls from
#cell("ingredients", "default", "Public, with noise") to
#cell("ingredients", "no local scaling", "Public, with noise"). The default therefore depends on its
weights, but the networks were not retrained, so part of that loss is their surprise. Under Shatovska's
formula, which was fitted to neither, the mean with the count is
#cell("ingredients", "cut, no fitted score", "Public, count given") with local scaling,
#cell("ingredients", "score, no local scaling", "Public, count given") without, and
#cell("ingredients", "score, no edge weights", "Public, count given") with no weights at all. So that
formula prefers plain inverse distances when it has the count, and the network's fair lead is over that figure. With noise, local
scaling helps it too: #cell("ingredients", "cut, no fitted score", "Public, with noise") against
#cell("ingredients", "score, no local scaling", "Public, with noise").

The mixture helps when the count is given. Grouping and refinement help mostly when it is not. The
size weight does not help on the public suite. Quality is flat over a wide range of $k$, and falls
more slowly than the peers' as uniform background is added (@sensitivity). @stage-grid crosses all the classic stages.

#picture("sensitivity")[
  Sensitivity to $k$, and to background in #n("noise_problems") generated problems.
] <sensitivity>

== Confidence and outliers

The graph also says how sure each row is, by whether a short walk from it leaves its cluster, and how
odd, by its distance to the nearest 3% of the rows. On the real sets the second finds a class made
rare better than three common detectors. The first finds misplaced rows about as well as the
silhouette (@answers). The form of both was chosen on these sets.

#results("answers")[Finding misplaced and rare rows on the real sets, with the left-out networks.] <answers>

== Time and memory

Lumbermark and Genie are the fastest peers that find clusters of any shape. Chameleon's speed is
#n("lead_million") times the faster one's at a million rows, #n("lead_100k") times at a hundred
thousand, and #n("lead_10k") times at ten thousand, where its fixed costs show (@scaling). It is at
least twice as fast on #n("twice_as_fast") of #n("input_kinds") other inputs, and uses more memory.
On wide data the approximate search costs little quality (@embeddings). Its DenStream learns
#n("stream_lead_least") to #n("stream_lead_most") times as fast as river's @river.

#picture("scaling")[
  Ten Gaussian clusters, with the count given and the kernels compiled. Memory is the growth of a new
  process's peak, and is left out under one megabyte.
] <scaling>

#results("embeddings", words: 2)[
  Wide data with no count: generated topics, and Fashion-MNIST, a seventh of which was trained on.
] <embeddings>

== Streams

Each of #n("streams") streams is predicted and then learned, window by window. The drifting ones are
from Souza et al. @souza, UFSCar and our generator. The non-convex ones are public sets replayed, and
generated shapes in motion. The real ones are KDD Cup 1999 and three UCI tables replayed. Every
method tries #n("trials") settings; the early windows choose one, and the later ones score it.

All have the same knowledge. When the count of the last window is given, DBSCAN searches for the
reach that yields that many heavy clusters. When it is hidden, k-means chooses it by a validity index.

#results("macro_steps", words: 3)[
  Test ARI by kind of stream, and over all. "Untuned" is the first setting: for Chameleon, the default.
] <macro>

#results("macro_leads", words: 2)[Chameleon's lead, averaged over the three summaries.] <leads>

Chameleon is better than DBSCAN overall, with every summary (@macro, @leads). Its lead over k-means
comes from the non-convex streams: #n("lead_non-convex_given_k-means") with the count, and
#n("lead_non-convex_hidden_k-means") without. *It does not help on drifting convex clusters*
(#n("lead_drifting_given_k-means") and #n("lead_drifting_hidden_k-means") in @streams). On the real
streams no macro step does well. Without the count, the lead over k-means on all streams is not
significant. River's best methods reach #n("river_given") and #n("river_hidden").
Summaries also merge: dealing a stream out to #n("shards") shards changed the ARI by
#n("shard_change") on average over #n("shard_streams") runs, and by #n("shard_worst") at worst.

#picture("macro_steps")[Each stream under each macro step.] <streams>

The larger real sets of @real-given, replayed as streams, score
#cell("real_streams", "left out", "Count given") with the count and
#cell("real_streams", "left out", "Automatic cut") without under the left-out networks. Mini-batch
k-means, given the count, scores #cell("real_streams", "k-means", "Count given"). Scoring each row before
it is learned, the summary finds KDD Cup's rare attacks with a ROC AUC of
#cell("stream_outliers", "KDD Cup", "ROC AUC"), against #cell("stream_outliers", "KDD Cup", "HalfSpaceTrees")
for half-space trees @tan. The stream settings were chosen with all of these in sight.

= Where peers win, and other limits <limits>

- *Real data with no count.* HDBSCAN on UMAP's layout has the higher mean, and on real tables Leiden
  is ahead even with the count. Real sets score far lower when left out than when trained on.
- *Small inputs.* Genie and Lumbermark are faster up to about ten thousand rows, and need no compiling
  on first use.
- *Convex clusters in motion.* Weighted k-means is as good a macro step, and simpler.
- *No figure here is a blind test,* except those for the held-out series. The design was chosen with the
  public and left-out scores in sight, and the tests do not allow for that. The shipped merge score is
  the best of five trainings and the second network the best of nine. Among the five, the public mean
  ran from 0.842 to 0.860 with the count and from 0.777 to 0.806 without.
- The generated problems come from the same families as the training ones, and so favour our method.
  Most public sets are small, synthetic and have two or three columns.
- No ablation retrains the networks, and times come from one type of machine.

= Conclusion

Chameleon's plan holds up once its judgements are fitted. One network over additive features improves on
the hand-made merge formulas and needs no bisection, and a few rules about gaps keep it from absurd
answers. That gives a clear lead on shapes, speed on large data, and a macro step for streams that
follows clusters of any shape. On real data it matches pipelines that need a resolution or a cluster
size to be chosen, but does not beat them. The open problem is to choose the level of a real
hierarchy, and the gap between trained-on and left-out scores suggests that more labelled real sets
are the first thing to try.

#place.flush()

#[
  #set text(8pt)
  #set par(spacing: 0.6em, leading: 0.45em)
  #bibliography("references.yml", title: "References", style: "ieee")
]

#pagebreak(weak: true)
#counter(heading).update(0)
#set heading(numbering: "A.1", supplement: "Appendix")

= Which classic stages matter <stage-grid>

The package also has the classic alternatives: random, heavy-edge and light-edge matching; recursive
bisection by graph growing, a plane or the Fiedler vector; and Kernighan-Lin (KL) or
Fiduccia-Mattheyses (FM) refinement. We ran all #n("grid_cells") combinations of the stages in @effects, each on one of
#n("grid_problems") small generated problems dealt at random, with the count given. Least squares
with a fixed effect for each problem estimates the effects.

#picture("stage_effects")[
  Each choice against the mean of its stage, with robust 95% intervals. The cut is that of the parts,
  before merging.
] <effects>

The graph matters most (@shares): sparse neighbour graphs beat the complete one in quality and in
time. Among these Minkowski distances the choice is immaterial. Local grouping
(#n("effect_coarsening_grouping")) and the fitted score (#n("effect_merging_fitted")) are the best of
their stages, and FM (#n("effect_refinement_fm")) the best refiner. Stages interact, so the best
levels do not simply add up. Taking the coarsest groups as the parts is the worst partitioner on
average (#n("effect_partitioning_coarsest")), yet with grouping it is the default.

#results("stage_shares")[The share of the variance within problems that each term explains.] <shares>

= The model for _k_ <k-study>

Shatovska and Kameneva predict the smallest $k$ that connects the graph from the widest gap between
components and their number. We repeated their study on #n("connecting_training") generated training
sets and #n("connecting_test") test sets. As they found, the component features fit the training
sets best. But the polynomials do not carry over to new sets, and we do not reproduce their
saving in time: plain doubling from a small $k$ is faster (@times). Nor can the connecting $k$ be a
default, since with separate clusters it is the size of the smallest.

#picture("k_surfaces")[
  Left and middle: the fitted connecting $k$, with the training sets as dots on the same scale.
  Right: the regression of quality on $k$ and size, refitted to the held-out problems, and its peak.
]

#results("connecting_times", words: 2)[Time to choose $k$ and build a connected graph.] <times>

Our default regresses quality on $k$ instead. @auto sets it against the best fixed $k$, chosen with
hindsight, which it does not beat.

#results("auto_k")[The automatic $k$, by the mean of the ARI with and without the count.] <auto>

#place.flush()

= Applications

*Taxis.* The #n("taxi_fixes") clean fixes in our part of T-Drive @yuan make #n("taxi_windows")
five-minute windows, which are read, clustered and stored in #n("taxi_seconds") s. @taxis repeats
the comparison of Kontonis @kontonis on a Monday morning. The data has no labels, so agreement is
with map squares, which rewards compact clusters rather than true ones. Under k-means DenStream beats
CluStream, as in that study. A city has no gaps: left to itself Chameleon sees one blob or a few,
and DBSCAN at its published reach sees fragments.

#results("taxi_study", words: 2)[Beijing's taxis. A number after a macro step is the count it was given.] <taxis>

*Stops and lanes.* Our C-DBSCAN @gong sets its reach from each track's sampling rate and noise, and
Chameleon groups the stops into places. @stops scores it on generated tracks, on other seeds of which
its defaults were chosen. For shipping lanes, Chameleon clusters micro-clusters of position, course and
speed. On the two-way strait of Liu et al. @liu, which its rules were chosen on, the two largest lanes hold
#cell("lanes", "Chameleon", "Moving fixes in the largest two") of the moving fixes.

#results("stops")[Detecting stops. Each peer has the best of eight settings for each kind of track.] <stops>

*Vessels.* Following Xu et al. @xu, we keep the places that fishing vessels return to, and group them
into hotspots, which with Chameleon are connected areas around peaks of visits.
Over #n("hotspot_days") held-out days of Alibaba Tianchi's data, they hold the next
day's fishing #n("hotspot_chameleon_revi") times as densely as plain k-means's area with Chameleon,
and #n("hotspot_kmeans_revi") times with the published k-means. Little of the gain comes
from the clustering: a heat map of the same area reaches #n("hotspot_chameleon_heat"). The published
stopping rule held on #n("hotspot_stops") of those days: the fleet returns too seldom to reach its confidence.

*Time series.* Series are described by their responses to random filters, as in MiniRocket @dempster,
and those are clustered. The design was fixed on half of our UCR sets @dau. On the other #n("ucr_sets"),
the mean ARI is #n("ucr_ours"), against #n("ucr_peer_ari") for the best published method @holder (@ucr).

#results("ucr")[Series of the UCR archive, with the count given. The peers' figures are the published ones.] <ucr>

On the unemployment of
#n("countries") countries (Eurostat), after Geliou et al. @geliou, it does not lead on silhouette
(@countries). SARIMA and a neural autoregression both beat the seasonal naive forecast (@forecasts).
The network's own intervals are too narrow. Calibrated on earlier errors, every method's intervals
cover more of the countries' values than they promise, at up to three times the width.

#picture("series")[
  Countries under average linkage, numbered and coloured by Chameleon's cluster.
]

#results("countries")[Silhouettes of four clusters of countries.] <countries>

#results("forecasts", words: 2)[
  Scaled errors, and the coverage and scaled width of 95% intervals: countries' unemployment a year
  ahead, and the busiest taxi clusters two hours ahead.
] <forecasts>
