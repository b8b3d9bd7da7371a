package io.github.concurrencylimiter.spring.method.invocation

import io.github.concurrencylimiter.CallContext
import io.github.concurrencylimiter.CallRejectedException
import io.github.concurrencylimiter.CallScope
import io.github.concurrencylimiter.ConcurrencyLimiter
import io.github.concurrencylimiter.Priority
import io.github.concurrencylimiter.Rejection
import io.github.concurrencylimiter.spring.ConcurrencyLimited
import io.github.concurrencylimiter.spring.method.Apps
import java.io.IOException
import java.time.Duration
import java.util.concurrent.Executors
import java.util.concurrent.atomic.AtomicInteger
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.flowOn
import kotlinx.coroutines.flow.retry
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.reactor.ReactorContext
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.boot.test.context.FilteredClassLoader
import reactor.util.context.Context

class CoroutineTest {

    open class Suspending {
        @ConcurrencyLimited("queued") open suspend fun suspendingStream(work: Flow<Int>): Flow<Int> = work
    }

    open class Stock {
        @ConcurrencyLimited("queued") open suspend fun <T> queued(work: suspend () -> T): T = work()

        @ConcurrencyLimited("queued") open fun stream(work: Flow<Int>): Flow<Int> = work

        @ConcurrencyLimited("queued") open fun <T> deferred(work: Deferred<T>): Deferred<T> = work

        @ConcurrencyLimited("queued") open fun <T> values(work: Flow<T>): Flow<T> = work

        @ConcurrencyLimited(name = "queued", priority = Priority.HIGH)
        open suspend fun <T> urgent(work: suspend () -> T): T = work()

        @ConcurrencyLimited(name = "queued", priority = Priority.HIGH)
        open fun <T> urgentValues(work: Flow<T>): Flow<T> = work

        @ConcurrencyLimited("shut") open suspend fun shut(): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "suspending")
        open suspend fun withSuspendingFallback(product: String): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "plain")
        open suspend fun withPlainFallback(): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "noStream") open fun shutStream(): Flow<Int> = flowOf(1)

        private suspend fun suspending(product: String, rejection: Rejection): String {
            delay(1)
            return "$product ${rejection.reason()}"
        }

        private fun plain(): String = "plain"

        private fun noStream(): Flow<Int> = flowOf(0)
    }

    @Test
    fun suspendFunctionThatReturnsAFlowStopsTheStartUnlessItIsLenient() {
        val suspending = Apps.with(Suspending::class.java)

        Apps.assertMistake(suspending).contains("Suspending.suspendingStream(", "Remove suspend")
        Apps.run(suspending.withPropertyValues("concurrency-limiter.strict=false")) { context ->
            val work = flow { repeat(2) { emit(Apps.limiter(context, "queued").stats().running()) } }
            val values = runBlocking { context.getBean(Suspending::class.java).suspendingStream(work).toList() }
            assertThat(values).containsExactly(1, 1)
        }
    }

    @Test
    fun permitIsHeldAcrossADelay() = withStock { stock, queued ->
        val running = stock.queued {
            delay(20)
            queued.stats().running()
        }

        assertThat(running).isOne()
        assertThat(queued.stats().running()).isZero()
    }

    @Test
    fun waiterSuspendsAndKeepsItsCoroutineContext() = withStock { stock, queued ->
        val taken = queued.acquire()
        val waiter =
            async(CoroutineName("waiter"), UNDISPATCHED) {
                stock.queued { currentCoroutineContext()[CoroutineName]?.name }
            }
        assertThat(queued.stats().waiting()).isOne()

        taken.close()

        assertThat(waiter.await()).isEqualTo("waiter")
    }

    @Test
    fun cancellingFreesAPlaceAndAPermit() = withStock { stock, queued ->
        val (running, waiting) = List(2) { launch(start = UNDISPATCHED) { stock.queued { awaitCancellation() } } }
        assertThat(queued.stats().waiting()).isOne()

        waiting.cancelAndJoin()
        running.cancelAndJoin()

        assertThat(queued.stats().cancelled()).isOne()
        assertThat(queued.stats().running()).isZero()
    }

    @Test
    fun cancelledWorkKeepsItsPermitUntilItHasEnded() = withStock { stock, queued ->
        val ways =
            listOf<suspend (suspend () -> Int) -> Unit>(
                { work -> stock.queued(work) },
                { work -> withContext(Dispatchers.Default) { stock.queued(work) } },
                { work -> withContext(Dispatchers.Unconfined) { stock.queued(work) } },
                { work -> stock.stream(flow { emit(work()) }).toList() },
                { work ->
                    val result = stock.deferred(async { work() })
                    try {
                        result.await()
                    } finally {
                        result.cancel()
                    }
                },
            )
        for (way in ways) {
            val (started, cancelled, mayEnd) = List(3) { CompletableDeferred<Unit>() }
            val first = launch {
                way {
                    try {
                        started.complete(Unit)
                        awaitCancellation()
                    } finally {
                        cancelled.complete(Unit)
                        withContext(NonCancellable) { mayEnd.await() }
                    }
                }
            }
            try {
                started.await()
                val second = async(start = UNDISPATCHED) { stock.queued { mayEnd.isCompleted } }

                first.cancel()
                cancelled.await()

                assertThat(queued.stats().waiting()).isOne()
                mayEnd.complete(Unit)
                assertThat(second.await()).isTrue()
            } finally {
                mayEnd.complete(Unit)
            }
        }
    }

    @Test
    fun cancellingAtAnyMomentNeverLetsTwoRun() = withStock { stock, _ ->
        val (running, most) = List(2) { AtomicInteger() }
        withContext(Dispatchers.Default) {
            repeat(3_000) { round ->
                val call =
                    launch(if (round % 2 == 0) Dispatchers.Default else Dispatchers.Unconfined) {
                        stock.queued {
                            most.accumulateAndGet(running.incrementAndGet(), Math::max)
                            withContext(NonCancellable) { repeat(3) { yield() } }
                            running.decrementAndGet()
                        }
                    }
                repeat(round % 5) { yield() }
                call.cancel()
            }
        }
        stock.queued {}

        assertThat(most.get()).isOne()
    }

    @Test
    fun flowRunsInItsCollectorsContextAndNoFurtherThanItIsCollected() = withStock { stock, queued ->
        var produced = 0
        val work = flow {
            while (true) {
                produced++
                emit(currentCoroutineContext()[CoroutineName]?.name.orEmpty().length)
            }
        }
        val taken = queued.acquire()
        val waiter = async(CoroutineName("waiter"), UNDISPATCHED) { stock.stream(work).first() }
        assertThat(queued.stats().waiting()).isOne()
        taken.close()

        assertThat(waiter.await()).isEqualTo("waiter".length)
        assertThat(withContext(CoroutineName("tea")) { stock.stream(work).first() }).isEqualTo("tea".length)
        assertThat(produced).isEqualTo(2)
        assertThat(queued.stats().running()).isZero()
    }

    @Test
    fun flowThatIsCancelledWhileItWaitsLeavesTheQueueAndOneThatFailsCanBeRetried() = withStock { stock, queued ->
        queued.acquire().use {
            launch(start = UNDISPATCHED) { stock.stream(flowOf(1)).toList() }.cancelAndJoin()
            assertThat(queued.stats().cancelled()).isOne()
        }
        var attempts = 0
        val flaky = flow { if (++attempts < 3) throw IOException() else emit(attempts) }

        assertThat(stock.stream(flaky).retry(2).toList()).containsExactly(3)
    }

    @Test
    fun nullUnitAndExceptionsPassThrough() = withStock { stock, _ ->
        assertThat(stock.queued<String?> { null }).isNull()
        assertThat(runCatching { stock.queued { delay(1) } }.isSuccess).isTrue()
        assertThat(runCatching { stock.queued { throw IOException("broken") } }.exceptionOrNull())
            .isInstanceOf(IOException::class.java)
    }

    @Test
    fun flowHoldsItsPermitUntilItEnds() = withStock { stock, queued ->
        val work = flow {
            repeat(2) {
                delay(1)
                emit(queued.stats().running())
            }
        }

        assertThat(stock.stream(work).toList()).containsExactly(1, 1)
    }

    @Test
    fun rejectionIsThrownOrFallsBack() = withStock { stock, _ ->
        assertThat(runCatching { stock.shut() }.exceptionOrNull()).isInstanceOf(CallRejectedException::class.java)
        assertThat(stock.withSuspendingFallback("tea")).isEqualTo("tea FULL")
        assertThat(stock.withPlainFallback()).isEqualTo("plain")
        assertThat(stock.shutStream().toList()).containsExactly(0)
    }

    @Test
    fun missingReactorBridgeStopsTheStart() {
        Apps.assertMistake(
                Apps.with(Stock::class.java).withClassLoader(FilteredClassLoader("kotlinx.coroutines.reactor"))
            )
            .contains("without org.jetbrains.kotlinx:kotlinx-coroutines-reactor")
    }

    /** Each kind of function, given its work. */
    private fun kinds(stock: Stock) =
        mapOf<String, suspend (suspend () -> Any) -> Any>(
            "suspending" to { work -> stock.queued(work) },
            "flow" to { work -> stock.values(flow { emit(work()) }).toList().single() },
        )

    @Test
    fun callOfAnyKindBorrowsThePermitAfterAChangeOfThread() = withStock { stock, queued ->
        val inners =
            kinds(stock) +
                mapOf<String, suspend (suspend () -> Any) -> Any>(
                    "blocking" to { _ -> queued.withMaxWait(Duration.ZERO).call<Any, RuntimeException> { 1 } },
                    "deferred" to { _ -> stock.deferred(CompletableDeferred(1)).await() },
                )
        for ((outerName, outer) in kinds(stock)) {
            for ((innerName, inner) in inners) {
                val running = outer {
                    delay(1)
                    withContext(Dispatchers.Default) { inner { queued.stats().running() } }
                }
                assertThat(running).describedAs("$innerName inside $outerName").isEqualTo(1)
            }
        }
    }

    @Test
    fun contextReachesTheWorkAndTheFunctionsPriorityDoesNotReachItsCaller() = withStock { stock, _ ->
        val callers = CallContext.empty().withTenant("acme")
        val look = suspend {
            delay(1)
            withContext(Dispatchers.Default) { CallContext.current() }
        }

        withContext(ReactorContext(Context.of(CallContext::class.java, callers))) {
            assertThat(stock.urgent(look)).isEqualTo(callers.withPriority(Priority.HIGH))
            val values = flow {
                emit(look())
                emit(CallContext.current())
            }
            flow { stock.urgentValues(values).collect { emit(it) } }
                .collect {
                    assertThat(it).isEqualTo(callers.withPriority(Priority.HIGH))
                    assertThat(CallContext.current().priority()).isEqualTo(Priority.NORMAL)
                    delay(1)
                }
            assertThat(CallContext.current().priority()).isEqualTo(Priority.NORMAL)
        }
        assertThat(CallContext.current()).isEqualTo(CallContext.empty())
    }

    @Test
    fun unconfinedCallerThatIsResumedInPlaceDoesNotHaveTheFunctionsPriority() = withStock { stock, _ ->
        withContext(Dispatchers.Unconfined) {
            stock.urgent { delay(20) }

            assertThat(CallContext.current()).isEqualTo(CallContext.empty())
        }
    }

    @Test
    fun stormOfNestedAndCancelledCoroutinesLeavesNoScopeOnAThread() = withStock { stock, _ ->
        val kinds = kinds(stock).values.toList()
        val leaf = flow { emit(yield()) }.flowOn(CoroutineName("leaf"))
        val empty = CallScope.empty().toString()
        Executors.newFixedThreadPool(4).asCoroutineDispatcher().use { threads ->
            withContext(threads) {
                repeat(1_000) { round ->
                    val call = launch {
                        kinds[round % 2] {
                            coroutineScope { List(2) { async { kinds[round / 2 % 2] { leaf.toList() } } }.awaitAll() }
                        }
                    }
                    repeat(round % 7) { yield() }
                    if (round % 3 == 0) call.join() else call.cancel()
                    assertThat(CallScope.current().toString()).isEqualTo(empty)
                }
            }
            stock.queued {}
        }
    }

    private fun withStock(check: suspend CoroutineScope.(Stock, ConcurrencyLimiter) -> Unit) {
        Apps.run(Apps.with(Stock::class.java)) { context ->
            runBlocking {
                withTimeout(Apps.PATIENCE.toMillis()) {
                    check(context.getBean(Stock::class.java), Apps.limiter(context, "queued"))
                }
            }
        }
    }
}
