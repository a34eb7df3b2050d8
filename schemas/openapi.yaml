openapi: 3.1.0
info:
  title: tfleet
  version: '1'
  description: Fields and parameters may be added. Those that are here keep their meaning.
security:
  - token: []
  - {}

paths:
  /api/v1/report:
    get:
      summary: The verdicts, edges and plan for a target
      parameters:
        - $ref: '#/components/parameters/target'
        - $ref: '#/components/parameters/scan'
        - name: format
          in: query
          schema: { enum: [text, md, html, csv, json, svg, dot, mermaid, notice], default: json }
        - name: migration
          in: query
          description: Follow this saved migration, in place of a fresh plan
          schema: { type: string }
        - name: sort
          in: query
          description: A column of the stack table, such as version, or -version for the reverse order
          schema: { type: string }
        - name: download
          in: query
          description: 1 adds a Content-Disposition header
          schema: { const: '1' }
        - $ref: '#/components/parameters/filter'
      responses:
        '200':
          description: The report
          content:
            application/json: { schema: { $ref: report.schema.json } }
            text/*: {}
            image/svg+xml: {}
        default: { $ref: '#/components/responses/error' }

  /api/v1/scans:
    get:
      summary: The last 20 scans, newest first
      responses:
        '200':
          description: The scans
          content:
            application/json:
              schema:
                type: object
                required: [scans]
                properties:
                  scans: { type: array, items: { $ref: '#/components/schemas/scan' } }
        default: { $ref: '#/components/responses/error' }
    post:
      summary: Ask for a scan of the configured sources
      description: Requests that arrive before the scan starts are one request.
      responses:
        '202':
          description: The scan, which has not started yet
          content:
            application/json: { schema: { $ref: '#/components/schemas/scan' } }
        default: { $ref: '#/components/responses/error' }

  /api/v1/migrations:
    get:
      summary: The saved migrations, newest first
      responses:
        '200':
          description: The migrations, without their plans
          content:
            application/json:
              schema:
                type: object
                required: [migrations]
                properties:
                  migrations: { type: array, items: { $ref: '#/components/schemas/savedMigration' } }
        default: { $ref: '#/components/responses/error' }
    post:
      summary: Save today's plan for a target under a name
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, target]
              properties:
                name: { type: string, minLength: 1, maxLength: 80 }
                target: { type: string }
                scan: { type: integer, description: Save only if this is still the scan that is served }
      responses:
        '201':
          description: It is saved. A name that is taken gives 409.
          content:
            application/json: { schema: { $ref: '#/components/schemas/savedMigration' } }
        default: { $ref: '#/components/responses/error' }

  /api/v1/migrations/{name}:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    get:
      summary: A saved migration, as the file that `--plan` takes
      responses:
        '200':
          description: The migration
          content:
            application/json:
              schema:
                type: object
                required: [format, name, createdAt, plan, names]
                properties:
                  format: { const: 1 }
                  name: { type: string }
                  createdAt: { type: string, format: date-time }
                  plan: { type: object }
                  names: { type: object, description: Stack names by id }
        default: { $ref: '#/components/responses/error' }
    delete:
      summary: Delete a saved migration
      responses:
        '204': { description: It is deleted }
        default: { $ref: '#/components/responses/error' }

  /api/v1/upgrades:
    get:
      summary: Each binary, provider and module in the fleet, and how an upgrade to its newest version would go
      parameters:
        - { name: kind, in: query, schema: { type: string, enum: [binary, provider, module] } }
        - { name: name, in: query, schema: { type: string } }
        - name: counts
          in: query
          description: 0 answers at once, with null for all that takes verdicts
          schema: { const: '0' }
        - $ref: '#/components/parameters/scan'
      responses:
        '200':
          description: The same as `tfleet outdated --format json`
          content:
            application/json:
              schema:
                type: object
                required: [schemaVersion, upgrades]
                properties:
                  schemaVersion: { type: integer }
                  upgrades:
                    type: array
                    items:
                      type: object
                      required: [kind, name, stacks, versions, newest, target, behind, ready, codeReady, obstacle]
        default: { $ref: '#/components/responses/error' }

  /api/v1/status:
    get:
      summary: The scan that is served, and why it may be out of date
      responses:
        '200':
          description: The status
          content:
            application/json:
              schema:
                type: object
                required: [scan, checkedAt, defaultTarget, staleness, configError]
                properties:
                  scan: { type: integer }
                  checkedAt: { type: string, format: date-time }
                  defaultTarget: { type: string }
                  staleness: { type: [object, 'null'], required: [reason, since] }
                  configError: { type: [string, 'null'] }
        default: { $ref: '#/components/responses/error' }

  /api/v1/search:
    get:
      summary: The stacks that best match some words
      parameters:
        - $ref: '#/components/parameters/target'
        - $ref: '#/components/parameters/scan'
        - { name: q, in: query, schema: { type: string } }
      responses:
        '200':
          description: The first matches
          content:
            application/json:
              schema:
                type: object
                required: [total, stacks]
                properties:
                  total: { type: integer }
                  stacks: { type: array, items: { type: object, required: [id, name, version, verdict] } }
        default: { $ref: '#/components/responses/error' }

  /api/v1/graph:
    get:
      summary: What the graph page draws
      parameters:
        - $ref: '#/components/parameters/target'
        - $ref: '#/components/parameters/scan'
        - $ref: '#/components/parameters/filter'
      responses:
        '200':
          description: The graph. An edge names its ends by their positions in `nodes`.
          content:
            application/json:
              schema:
                type: object
                required: [target, releases, waves, nodes, edges, filter]
                properties:
                  target: { type: string }
                  releases: { type: array, items: { type: string } }
                  waves: { type: integer }
                  nodes: { type: array, items: { type: object, required: [id, name, release, verdict] } }
                  edges: { type: array, items: { type: object, required: [consumer, producer, kind, health] } }
                  filter: { type: string, description: The filter in words }
        default: { $ref: '#/components/responses/error' }

  /api/v1/graph/stacks/{id}:
    get:
      summary: A stack's next action, and who breaks if only that stack is upgraded
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
        - $ref: '#/components/parameters/target'
        - $ref: '#/components/parameters/scan'
      responses:
        '200':
          description: The answer
          content:
            application/json:
              schema:
                type: object
                required: [nextAction, hazard, whatIf, flows]
                properties:
                  nextAction: { type: string }
                  hazard: { type: [string, 'null'] }
                  whatIf: { type: object, required: [to, impacts, doubts] }
                  flows:
                    description: The outputs that flow along each of its edges
                    type: array
                    items: { type: object, required: [consumer, producer, kind, outputs, missing, isComplete] }
        default: { $ref: '#/components/responses/error' }

  /api/v1/summaries:
    get:
      summary: The last scan, for `tfleet check --state URL`
      description: Its form can change with any release, and `readerVersion` changes with it.
      responses:
        '200':
          description: The summaries of states and code
          content:
            application/json:
              schema:
                type: object
                required: [readerVersion, sources, states, code]
        default: { $ref: '#/components/responses/error' }

  /api/metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        '200':
          description: The text format
          content:
            text/plain: {}
        default: { $ref: '#/components/responses/error' }

  /api/health:
    get:
      summary: Whether the process answers
      security: []
      responses:
        '200': { $ref: '#/components/responses/ok' }

  /api/ready:
    get:
      summary: Whether the dashboard has started and the database answers
      security: []
      responses:
        '200': { $ref: '#/components/responses/ok' }
        default: { $ref: '#/components/responses/error' }

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: One of TFLEET_API_TOKENS. A server on loopback with no sign-in needs none.

  parameters:
    target:
      name: target
      in: query
      description: Such as 1.9.8, 1.9 or tofu-1.9.1. The default is that of the dashboard.
      schema: { type: string }
    scan:
      name: scan
      in: query
      description: Answer from this scan, or with 409 if another has replaced it
      schema: { type: integer }
    filter:
      name: filter
      in: query
      description: Each name is a parameter of its own, and may be repeated.
      style: form
      explode: true
      schema:
        type: object
        propertyNames:
          enum: [q, verdict, version, repo, environment, owner, module, rule, wave, stack, only, fix, unblocked-by, problem]

  responses:
    ok:
      description: The check passed
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: { const: ok }
    error:
      description: >-
        400 for a wrong call, 401 or 403 when access is refused, 404 for an unknown name, 409 for a name that is taken or a scan that was replaced,
        and 503 before the first scan or while the database is away
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { type: string }

  schemas:
    scan:
      type: object
      additionalProperties: false
      required: [id, status, trigger, requestedAt, tasks]
      properties:
        id: { type: integer }
        status:
          enum: [requested, running, succeeded, partial, failed]
          description: A partial scan kept the last reading of the sources that failed. A failed one changed nothing.
        trigger: { enum: [command, start, schedule, request] }
        requestedBy: { type: [string, 'null'] }
        requestedAt: { type: string, format: date-time }
        startedAt: { type: [string, 'null'] }
        finishedAt: { type: [string, 'null'] }
        error: { type: [string, 'null'] }
        configError: { type: [string, 'null'], description: Why it ran with the last good tfleet.yaml }
        statesListed: { type: integer }
        statesRead: { type: integer, description: The others had an ETag that was already known }
        foldersParsed: { type: integer }
        stackCount: { type: integer }
        tasks:
          type: object
          description: While it runs
          required: [total, finished, running]
          properties:
            total: { type: integer }
            finished: { type: integer }
            running: { type: array, items: { type: object, required: [source, activity, done, total] } }
    savedMigration:
      type: object
      additionalProperties: false
      required: [name, target, createdAt, createdBy]
      properties:
        name: { type: string }
        target: { type: string }
        createdAt: { type: string, format: date-time }
        createdBy: { type: [string, 'null'] }
