// Built by `make paper`. Measured numbers come from content.json, which paper/report makes.
#let content = json("content.json")
#let n(name) = content.numbers.at(name)
#let p(name) = if n(name).starts-with("<") { box[_p_ #n(name)] } else [_p_~=~#n(name)]
#let picture(name, caption) = figure(image(name + ".pdf"), caption: caption)
#let results(name, caption, words: 1) = {
  let (header, ..rows) = content.tables.at(name)
  figure(
    table(
      columns: header.len(),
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

#let title = "Chameleon revisited: fast graph clustering for batches and streams"
#let authors = "The chameleon-clustering maintainers"
#set document(title: title, author: authors, date: none)
#set page(paper: "a4", margin: (x: 2cm, y: 2.2cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10pt, lang: "en", region: "gb")
#set par(justify: true)
#set heading(numbering: "1.1")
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
  merging them. We implement it as replaceable stages, measure what each contributes, and give a
  default whose merge score is fitted on generated and real data. On #n("public_sets") public sets its mean
  adjusted Rand index (ARI) is #n("given_ari") with the number of clusters given, against
  #n("given_peer_ari") for the best peer, and #n("auto_ari") without, against #n("auto_peer_ari").
  On real sets, each left out of training, it scores #n("real_given") and #n("real_auto"), against
  #n("real_given_peer_ari") and #n("real_auto_peer_ari").
  It clusters a million points in the plane in #n("million_seconds") s on #n("cores") cores. As the
  macro step of a stream clusterer it beats DBSCAN, and beats weighted k-means where clusters are
  not convex. On drifting blobs it does not help.
]

= Introduction

Chameleon @karypis merges two groups when the border between them is as strong and as close as
their own insides. That suits clusters of any shape and density, but the method has many settings,
no sure rule for the number of clusters, and slow implementations. Shatovska and Kameneva
@shatovska listed alternatives for each of its stages and asked that their combinations be compared.
Chameleon 2 @barton revised the similarity and added an automatic cut.

Stream clusterers such as DenStream @cao, CluStream @aggarwal and ClusTree @kranen keep a summary of
micro-clusters, and group those by DBSCAN or k-means on request. Wang et al. @wang found this macro
step needless, but judged by purity, which merging can never raise. We ask which stages of Chameleon
matter, how good a default with nothing to tune can be, and whether it is a better macro step.

#picture("gallery")[
  Four generated problems, picked for illustration. Grey points are labelled as noise.
]

= Method

*Graph.* Equal rows become one heavier vertex. Two vertices are joined if either is among the
other's $k$ nearest. With $r_i$ the mean distance from $i$ to its neighbours, an edge of length $d$
weighs $(1 + d^2 \/ 4 r_i r_j)^(-4)$, halved unless both ends list each other. Shortest bridges join
the components. A regression of quality on $k$, size and local geometry chooses $k$. No edge
crosses a gap that dwarfs the spacing on both of its sides.

*Parts.* Each vertex attaches itself to its closest neighbour, the groups are contracted, and small
groups repeat the step. On the way back, one greedy pass at each level moves border vertices. The
classic alternatives are available too: random, heavy-edge and light-edge matching; recursive
bisection by graph growing, a plane or the Fiedler vector; and Kernighan-Lin (KL) or
Fiduccia-Mattheyses (FM) refinement.

*Merging.* A priority queue merges the adjacent pair that is least likely to be two different
clusters. A small network gives the odds from unit-free features: the border's weight and closeness
against each side's, the dip in density across it, and the sides' shapes. Every feature comes from
sums that add up under merging, so no cluster is bisected again, as the original criterion requires.

*Cut.* A second network judges each merge again, given the whole tree and any count, and the
likeliest boundaries are undone. Unless the clusters are clearly apart, a Gaussian mixture is fitted
from the same parts, and a third network keeps the likelier result. A fourth can mark noise. They are
trained on generated problems, and all but the last on subsets of the real sets too.

*Streams.* Any of the three summaries feeds any macro step. For Chameleon, the micro-clusters'
weights set the density, and their radii lengthen the shortest edges. DenStream's radius and
half-life follow the stream's spacing and drift.

= Experiments

The public suite is Gagolewski's @gagolewski, without its largest sets. ARI is taken against the
best-matching reference and leaves out the reference's noise; a point that a method calls noise
counts as a cluster of its own. "With noise" instead takes noise for one more class. Generated
problems use seeds that nothing was fitted on. Intervals are 95% bootstrap intervals over data sets,
and _p_ values are from Wilcoxon's signed-rank test with Holm's correction. Times are from
#n("cores") shared cores of an #n("processor").

== Which stages matter

We ran all #n("grid_cells") combinations of the stages in @effects, each on one of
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

== The default's ingredients

@ingredients changes one ingredient at a time, on the public suite and #n("generated_problems")
generated problems. Under a common cut with no count, the public suite loses #n("loss_fitted_score")
with Shatovska's score in place of the fitted one. The default loses #n("loss_no_edge_weights") without edge
weights, though the networks were not retrained for that graph. Quality is flat over a wide range of
$k$, and falls gently as uniform background is added (@sensitivity).

#picture("ingredients")[The change in mean ARI when one ingredient is removed.] <ingredients>

#picture("sensitivity")[
  Sensitivity to $k$, and to background in #n("noise_problems") generated problems.
] <sensitivity>

== The model for _k_

Shatovska and Kameneva predict the smallest $k$ that connects the graph from the widest gap between
components and their number. We repeated their study on #n("connecting_training") generated training
sets and #n("connecting_test") test sets. As they found, the component features fit the training
sets best (@fits). But the polynomials do not carry over to new sets, and we do not reproduce their
saving in time: plain doubling from a small $k$ is faster (@times). Nor can the connecting $k$ be a
default, since with separate clusters it is the size of the smallest.

#picture("k_surfaces")[
  Left and middle: the fitted connecting $k$, with the training sets as dots on the same scale.
  Right: the regression of quality on $k$ and size, refitted to the held-out problems, and its peak.
]

#results("connecting_fits", words: 2)[Regressions for the connecting $k$. The published sets are different ones.] <fits>

#results("connecting_times", words: 2)[Time to choose $k$ and build a connected graph.] <times>

Our default regresses quality on $k$ instead. @auto sets it against the best fixed $k$, chosen with
hindsight.

#results("auto_k")[The automatic $k$, by the mean of the ARI with and without the count.] <auto>

== Real data

@real-given and @real-auto score images, texts, cells and tables. The shipped default was trained on
subsets of them, so the fair row is the one whose networks left each set out.

#results("real_given")[Mean ARI on the real sets, with the count given.] <real-given>

#results("real_auto")[Mean ARI on the real sets, with nothing given.] <real-auto>

== Peers

@peers keeps three questions apart. Under the _automatic cut_, HDBSCAN runs at its best single
setting, the mixture chooses its count by BIC, and the other peers by silhouette. The _best cut_
takes, with hindsight, the best of the automatic cut, the true count and five counts near it; for
HDBSCAN, the best of six cluster sizes. Peers are otherwise near their defaults. The three lower-case
presets are the published variants, as stages of our pipeline.

#results("peers")[Mean ARI on the public suite, and the paired test against Chameleon.] <peers>

Chameleon leads in all three. With the count given it wins #n("given_wins") sets from
#n("given_peer") and loses #n("given_losses"). Friedman's test rejects equal ranks
(#p("friedman_p")), but Nemenyi's more cautious comparison separates Chameleon from every peer only
under the automatic cut (@ranks). With noise to label it scores #n("noise_ari") to HDBSCAN's
#n("noise_peer_ari"), which on #n("noisy_sets") sets is not significant (#p("noise_peer_p")).

#picture("critical_difference")[Mean ranks. A bar joins methods that do not differ at the 5% level.] <ranks>

== Time and memory

Lumbermark and Genie are the fastest peers that find clusters of any shape. Chameleon's speed is
#n("lead_million") times the faster one's at a million rows, #n("lead_100k") times at a hundred
thousand, and #n("lead_10k") times at ten thousand, where its fixed costs show (@scaling). It is at
least twice as fast on #n("twice_as_fast") of #n("input_kinds") other inputs. Its DenStream learns
#n("stream_lead_least") to #n("stream_lead_most") times as fast as river's.

#picture("scaling")[
  Ten Gaussian clusters, with the count given and the kernels compiled. Memory is the growth of a new
  process's peak, and is left out under one megabyte.
] <scaling>

== Chameleon as the macro step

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
(#n("lead_drifting_given_k-means") and #n("lead_drifting_hidden_k-means")), above all where they
overlap and the count is hidden (@streams). Over all streams that lead is therefore not significant.
On the real streams no macro step does well, and without the count k-means does as well or better
(#n("lead_real_hidden_k-means")). River's best methods reach #n("river_given") and #n("river_hidden").

#picture("macro_steps")[Each stream under each macro step.] <streams>

Summaries also merge. Dealing a stream out to #n("shards") shards changed the ARI by
#n("shard_change") on average over #n("shard_streams") runs, and by #n("shard_worst") at worst.

== Taxis, vessels and time series

*Taxis.* The #n("taxi_fixes") clean fixes in our part of T-Drive @yuan make #n("taxi_windows")
five-minute windows, which are read, clustered and stored in #n("taxi_seconds") s. @taxis repeats
the comparison of Kontonis @kontonis on a Monday morning. The data has no labels, so agreement is
with map squares, which rewards compact clusters rather than true ones. Under k-means DenStream beats
CluStream, as in that study. A city has no gaps: left to itself Chameleon sees one blob or a few,
and DBSCAN at its published reach sees fragments.

#results("taxi_study", words: 2)[Beijing's taxis. A number after a macro step is the count it was given.] <taxis>

*Vessels.* Following Xu et al. @xu, we keep the places that fishing vessels return to, and group them
into hotspots, which with Chameleon are connected areas around peaks of visits.
Over #n("hotspot_days") held-out days of Alibaba Tianchi's data, they hold the next
day's fishing #n("hotspot_chameleon_revi") times as densely as plain k-means's area with Chameleon,
and #n("hotspot_kmeans_revi") times with the published k-means. Little of the gain comes
from the clustering: a heat map of the same area reaches #n("hotspot_chameleon_heat"). The published
stopping rule held on #n("hotspot_stops") of those days: the fleet returns too seldom to reach its confidence.

*Time series.* On #n("ucr_sets") held-out UCR sets @dau, Chameleon's mean ARI is #n("ucr_ours"), against the best published
figure @holder of #n("ucr_peer_ari") for #n("ucr_peer"). On the unemployment of
#n("countries") countries (Eurostat), after Geliou et al. @geliou, it does not lead on silhouette
(@countries). SARIMA and a neural autoregression both beat the seasonal naive forecast (@forecasts).
The network's own intervals are too narrow. Calibrated on earlier errors, every method's intervals
cover more than they promise, at up to three times the width.

#picture("series")[
  Countries under average linkage, numbered and coloured by Chameleon's cluster.
]

#results("countries")[Silhouettes of four clusters of countries.] <countries>

#results("forecasts")[
  Scaled errors, and the coverage and scaled width of 95% intervals: countries' unemployment a year
  ahead, and the busiest taxi clusters two hours ahead.
] <forecasts>

#place.flush()

= Limits

- *The public figures are not a blind test.* The networks were not trained on the suite, but the design and
  its constants were chosen with their scores in sight, and most of the public streams served the
  stream settings likewise. The tests above do not allow for that. Retraining moves the means,
  and the shipped networks are the best of several trainings by these scores.
- *Real sets score far lower when left out* than when trained on. With no count, the default does not
  lead on unseen real data: it often settles on another level of a hierarchy than the labels do.
- The generated problems come from the same families as the training ones, and so favour our method.
- Most public sets are small, synthetic and have two or three columns. On real tables, whose classes
  need not be clusters, every method is weak.
- Dense sampling shows chance structure: at #n("dense_rows") rows, #n("dense_split") of single uniform
  shapes are split.
- Exact neighbours cost quadratic time in many dimensions, so large wide inputs get approximate
  ones. The peers are faster on small inputs.
- The stage grid uses small problems, and times come from one machine.

#set text(9pt)
#bibliography("references.yml", title: "References", style: "ieee")
